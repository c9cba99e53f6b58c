-- Users' writes. These are functions so that each runs in one round trip, and yet can lock a row in one
-- statement and check it in the next. All lock in one order: the cluster, its children, its work row.
-- They raise `serialization_failure` if anything that a change was based on has moved.

CREATE TYPE resource_change AS (
    action text, id uuid, stamp bigint, engaged boolean, parent_id uuid, cluster_id uuid,
    kind text, project text, cluster text, namespace text, name text,
    document text, secrets bytea, generation bigint, cascading boolean, request text,
    labels text[], provider text, account text, region text,
    phase text, reconciling boolean, report text, claim text, author text
);

CREATE FUNCTION insert_resources(inserts resource_change[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH inserted AS (
        INSERT INTO resources (
            id, kind, project, cluster, namespace, name, parent_id, document, secrets, generation, author,
            labels, provider, account, region, phase, reconciling, report, claim)
        SELECT id, kind, project, cluster, namespace, name, parent_id, document, secrets, generation, author,
            labels, provider, account, region, phase, reconciling, report, claim
        FROM unnest(inserts)
        RETURNING id, kind, parent_id)
    INSERT INTO work (cluster_id, account_id) SELECT id, parent_id FROM inserted WHERE kind = 'Cluster';
END $$;

CREATE FUNCTION update_resources(updates resource_change[], ids uuid[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    kept_revisions CONSTANT integer := 50;
    done integer;
    accounts uuid[];
    crowded uuid[];
BEGIN
    INSERT INTO revisions SELECT id, generation, author, document FROM resources WHERE id = ANY (ids);
    WITH updated AS (
        UPDATE resources r SET parent_id = c.parent_id, document = c.document, secrets = c.secrets,
            generation = c.generation, author = c.author, labels = c.labels, account = c.account, region = c.region,
            claim = c.claim, phase = c.phase, reconciling = c.reconciling, stamp = r.stamp + 1,
            report = CASE WHEN c.cluster_id IS NULL THEN c.report ELSE r.report END
        FROM unnest(updates) c
        WHERE r.id = ANY (ids) AND r.id = c.id AND r.stamp = c.stamp AND r.engaged = c.engaged
        RETURNING r.id, r.kind, r.generation)
    SELECT count(*), array_agg(id) FILTER (WHERE kind = 'Account'), array_agg(id) FILTER (WHERE generation > kept_revisions)
    INTO done, accounts, crowded FROM updated;
    IF done < cardinality(ids) THEN
        RAISE serialization_failure;
    END IF;

    IF accounts IS NOT NULL THEN
        UPDATE work SET wake = wake + 1, due_at = least(due_at, now()) WHERE account_id = ANY (accounts);
    END IF;
    FOR i IN 1..coalesce(cardinality(crowded), 0) LOOP
        DELETE FROM revisions WHERE resource_id = crowded[i]
            AND generation = (SELECT generation FROM resources WHERE id = crowded[i]) - kept_revisions;
    END LOOP;
END $$;

-- The actions that leave the document as it is.
CREATE FUNCTION act_on_resource(c resource_change) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    CASE c.action
    WHEN 'request' THEN
        UPDATE resources SET request = c.request, phase = c.phase, reconciling = c.reconciling, stamp = stamp + 1,
            report = CASE WHEN c.cluster_id IS NULL THEN c.report ELSE report END
        WHERE id = c.id AND stamp = c.stamp;
    WHEN 'delete' THEN
        UPDATE resources SET deleting = true, cascading = cascading OR c.cascading, phase = 'deleting',
            reconciling = true, stamp = stamp + 1
        WHERE id = c.id AND stamp = c.stamp
            AND NOT EXISTS (SELECT FROM resources WHERE parent_id = c.id AND NOT deleting);
    WHEN 'remove' THEN
        IF c.kind = 'Project' THEN
            -- A project's history goes with it, or a later namesake would read it.
            PERFORM number_events();
            DELETE FROM events WHERE project = c.project;
        END IF;
        DELETE FROM work WHERE cluster_id = c.id;
        DELETE FROM revisions WHERE resource_id = c.id;
        DELETE FROM resources WHERE id = c.id AND stamp = c.stamp AND engaged = c.engaged;
    END CASE;
    IF NOT FOUND THEN
        RAISE serialization_failure;
    END IF;
END $$;

-- Commits changes with their revisions, events and wake-ups, all or nothing. `clusters` are those that the
-- changes are in. Every statement goes by key, and the settings keep it so however small the tables were when
-- it was planned. With `in_company`, the changes are those of unrelated requests.
CREATE FUNCTION commit_changes(
    clusters uuid[], inserts resource_change[], updates resource_change[], updated uuid[], others resource_change[],
    events new_event[], receipt_id uuid, receipt bytea, in_company boolean
) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_nestloop = off SET jit = off AS $$
DECLARE
    c resource_change;
BEGIN
    IF in_company THEN
        -- They must not all wait for a lock that one of them needs.
        PERFORM set_config('lock_timeout', '50ms', true);
    END IF;
    IF clusters <> '{}' THEN
        PERFORM FROM resources WHERE id = ANY (clusters) ORDER BY id FOR NO KEY UPDATE;
    END IF;
    IF NOT in_company AND updated <> '{}' THEN
        -- One record may take over the cloud object that another gives up.
        UPDATE resources r SET claim = NULL FROM unnest(updates) u
        WHERE r.id = ANY (updated) AND r.id = u.id AND r.claim <> coalesce(u.claim, '');
    END IF;

    IF cardinality(inserts) > 0 THEN
        IF clusters <> '{}' THEN
            PERFORM FROM resources WHERE id = ANY (ARRAY(SELECT parent_id FROM unnest(inserts))) AND deleting;
            IF FOUND THEN
                RAISE serialization_failure;
            END IF;
        END IF;
        PERFORM insert_resources(inserts);
    END IF;
    IF updated <> '{}' THEN
        PERFORM update_resources(updates, updated);
    END IF;
    FOREACH c IN ARRAY others LOOP
        PERFORM act_on_resource(c);
    END LOOP;

    IF clusters <> '{}' THEN
        UPDATE resources SET reconciling = true WHERE id = ANY (clusters) AND NOT reconciling;
        UPDATE work SET wake = wake + 1, urgent = true, due_at = least(due_at, now()),
            account_id = (SELECT parent_id FROM resources WHERE id = cluster_id)
        WHERE cluster_id = ANY (clusters);
    END IF;
    INSERT INTO event_inbox (event) SELECT e FROM unnest(events) e;
    IF receipt_id IS NOT NULL THEN
        INSERT INTO receipts (id, sealed) VALUES (receipt_id, receipt);
    END IF;
END $$;

-- Numbers committed events. One caller at a time does it, so ids become visible in order.
-- It goes by the index, since the inbox stays as large as the largest burst has made it.
CREATE FUNCTION number_events() RETURNS void LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('fleetwright.events'));
    WITH arrived AS (DELETE FROM event_inbox WHERE position > 0 RETURNING *)
    INSERT INTO events (time, project, type, kind, cluster, namespace, name, generation, actor, message, request_id)
    SELECT time, (event).* FROM arrived ORDER BY position;
END $$;
