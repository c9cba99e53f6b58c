-- These are functions so that each runs in one round trip, and yet can lock a row in one statement
-- and check it in the next. All lock in one order: the cluster, its children, its work row.
-- Their statements all go by key, so they are planned once, and not for a table that was small then.

CREATE TYPE resource_change AS (
    action text, id uuid, stamp bigint, engaged boolean, parent_id uuid, cluster_id uuid,
    kind text, project text, cluster text, namespace text, name text,
    document text, secrets bytea, generation bigint, cascading boolean, request text,
    labels text[], provider text, account text, region text,
    phase text, reconciling boolean, report text, claim text, author text
);

-- Commits users' changes with their revisions, events and wake-ups, all or nothing.
-- Raises `serialization_failure` if anything that they were based on has moved.
CREATE FUNCTION commit_changes(
    changes resource_change[], events new_event[], receipt_id uuid, receipt bytea, impatient boolean
) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    c resource_change;
    kept_revisions CONSTANT integer := 50;
BEGIN
    -- Unrelated requests that share a commit must not all wait for a lock that one of them needs.
    IF impatient THEN
        SET LOCAL lock_timeout = '50ms';
    END IF;
    IF cardinality(changes) > 1 OR changes[1].cluster <> '' THEN
        PERFORM FROM resources WHERE id = ANY (ARRAY(SELECT cluster_id FROM unnest(changes)))
        ORDER BY id FOR NO KEY UPDATE;
    END IF;

    FOREACH c IN ARRAY changes LOOP
        IF c.action = 'insert' THEN
            INSERT INTO resources (
                id, kind, project, cluster, namespace, name, parent_id, document, secrets, generation,
                labels, provider, account, region, phase, reconciling, report, claim)
            SELECT c.id, c.kind, c.project, c.cluster, c.namespace, c.name, c.parent_id, c.document::json,
                c.secrets, c.generation, c.labels, c.provider, c.account, c.region, c.phase,
                c.reconciling, c.report::json, c.claim
            WHERE c.cluster = '' OR NOT (SELECT deleting FROM resources WHERE id = c.parent_id);
        ELSIF c.action = 'update' THEN
            UPDATE resources SET parent_id = c.parent_id, document = c.document::json, secrets = c.secrets,
                generation = c.generation, labels = c.labels, account = c.account, region = c.region,
                claim = c.claim, phase = c.phase, reconciling = c.reconciling, stamp = stamp + 1,
                report = CASE WHEN c.cluster_id IS NULL THEN c.report::json ELSE report END
            WHERE id = c.id AND stamp = c.stamp AND engaged = c.engaged;
        ELSIF c.action = 'request' THEN
            UPDATE resources SET request = c.request::json, phase = c.phase,
                reconciling = c.reconciling, stamp = stamp + 1,
                report = CASE WHEN c.cluster_id IS NULL THEN c.report::json ELSE report END
            WHERE id = c.id AND stamp = c.stamp;
        ELSIF c.action = 'delete' THEN
            PERFORM FROM resources WHERE id = c.id FOR NO KEY UPDATE;
            UPDATE resources SET deleting = true, cascading = cascading OR c.cascading, phase = 'deleting',
                reconciling = true, stamp = stamp + 1
            WHERE id = c.id AND stamp = c.stamp
                AND NOT EXISTS (SELECT FROM resources WHERE parent_id = c.id AND NOT deleting);
        ELSE
            DELETE FROM revisions WHERE resource_id = c.id;
            DELETE FROM resources WHERE id = c.id AND stamp = c.stamp AND engaged = c.engaged;
        END IF;
        IF NOT FOUND THEN
            RAISE serialization_failure;
        END IF;

        IF c.action IN ('insert', 'update') THEN
            INSERT INTO revisions VALUES (c.id, c.generation, c.author, c.document::json);
            IF c.generation > kept_revisions THEN
                DELETE FROM revisions WHERE resource_id = c.id AND generation = c.generation - kept_revisions;
            END IF;
        END IF;

        IF c.kind = 'Cluster' AND c.action = 'insert' THEN
            INSERT INTO work (cluster_id, account_id) VALUES (c.id, c.parent_id);
        ELSIF c.kind = 'Cluster' AND c.action = 'remove' THEN
            DELETE FROM work WHERE cluster_id = c.id;
        ELSIF c.cluster_id IS NOT NULL THEN
            IF c.cluster <> '' THEN
                UPDATE resources SET reconciling = true WHERE id = c.cluster_id AND NOT reconciling;
            END IF;
            UPDATE work SET wake = wake + 1, urgent = true, due_at = least(due_at, now()),
                account_id = CASE WHEN c.kind = 'Cluster' THEN c.parent_id ELSE account_id END
            WHERE cluster_id = c.cluster_id;
        ELSIF c.kind = 'Account' THEN
            UPDATE work SET wake = wake + 1, due_at = least(due_at, now()) WHERE account_id = c.id;
        ELSIF c.kind = 'Project' AND c.action = 'remove' THEN
            -- A project's history goes with it, or a later namesake would read it.
            PERFORM number_events();
            DELETE FROM events WHERE project = c.project;
        END IF;
    END LOOP;

    INSERT INTO event_inbox (event) SELECT e FROM unnest(events) e;
    IF receipt_id IS NOT NULL THEN
        INSERT INTO receipts (id, sealed) VALUES (receipt_id, receipt);
    END IF;
END $$;

-- Stores a worker's intent before it writes to a cloud. False if the lease is lost, or if a user
-- has changed the resource or its cluster since they were read.
CREATE FUNCTION commit_intent(
    unit uuid, held uuid, unit_stamp bigint, resource uuid, resource_stamp bigint, new_memory text
) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM resources WHERE id = unit AND stamp = unit_stamp FOR NO KEY UPDATE;
    IF FOUND THEN
        PERFORM FROM work WHERE cluster_id = unit AND fence = held AND leased_until > clock_timestamp() FOR UPDATE;
    END IF;
    IF FOUND THEN
        UPDATE resources SET memory = new_memory::json, engaged = true WHERE id = resource AND stamp = resource_stamp;
    END IF;
    RETURN FOUND;
END $$;

CREATE TYPE pass_outcome AS (
    id uuid, stamp bigint, gone boolean, phase text, reconciling boolean, report text,
    observed_at timestamptz, memory text, engaged boolean, claim text
);

-- Records a pass and releases its cluster. False if the lease was lost, and then nothing is stored.
CREATE FUNCTION record_pass(
    unit uuid, held uuid, seen_wake bigint, outcomes pass_outcome[], events new_event[],
    due_in float8, is_urgent boolean, observed timestamptz
) RETURNS boolean LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    o pass_outcome;
    woken boolean;
BEGIN
    -- Losing this commit is no worse than a crash just before it, which the intent covers.
    SET LOCAL synchronous_commit = off;
    IF cardinality(outcomes) > 0 THEN
        PERFORM FROM resources WHERE id = unit FOR NO KEY UPDATE;
    END IF;
    UPDATE work SET fence = NULL, leased_until = '-infinity', released_at = clock_timestamp(),
        observed_at = coalesce(observed, observed_at),
        due_at = CASE WHEN wake = seen_wake THEN now() + make_interval(secs => due_in) ELSE now() END,
        urgent = is_urgent OR wake <> seen_wake
    WHERE cluster_id = unit AND fence = held
    RETURNING wake <> seen_wake INTO woken;
    IF NOT FOUND THEN
        RETURN false;
    END IF;

    FOREACH o IN ARRAY outcomes LOOP
        IF o.gone THEN
            WITH removed AS (DELETE FROM resources WHERE id = o.id OR parent_id = o.id RETURNING id)
            DELETE FROM revisions WHERE resource_id = ANY (ARRAY(SELECT id FROM removed));
            DELETE FROM work WHERE cluster_id = o.id;
        ELSE
            -- What the cloud did is kept in any case; a phase is, only if no user has moved on since.
            UPDATE resources SET memory = o.memory::json, engaged = o.engaged, report = o.report::json,
                observed_at = coalesce(o.observed_at, observed_at),
                phase = CASE WHEN stamp = o.stamp THEN o.phase ELSE phase END,
                reconciling = CASE WHEN stamp <> o.stamp OR (woken AND id = unit)
                    THEN reconciling OR o.reconciling ELSE o.reconciling END,
                claim = CASE WHEN stamp = o.stamp AND NOT EXISTS (SELECT FROM resources r WHERE r.claim = o.claim)
                    THEN o.claim ELSE claim END
            WHERE id = o.id;
        END IF;
    END LOOP;
    INSERT INTO event_inbox (event) SELECT e FROM unnest(events) e;
    RETURN true;
END $$;

-- Numbers committed events. One caller at a time does it, so ids become visible in order.
CREATE FUNCTION number_events() RETURNS void LANGUAGE plpgsql SET jit = off AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('fleetwright.events'));
    WITH arrived AS (DELETE FROM event_inbox RETURNING *)
    INSERT INTO events (time, project, type, kind, cluster, namespace, name, generation, actor, message, request_id)
    SELECT time, (event).* FROM arrived ORDER BY position;
END $$;

-- Books one call. Calls are spaced evenly, after a burst of three: more could fail at once than CCE allows.
CREATE FUNCTION take_budget(
    budget text, is_write boolean, rate float8, patience float8,
    OUT wait float8, OUT on_probation boolean, OUT refusal text, OUT booked_in bigint
) LANGUAGE plpgsql AS $$
DECLARE
    b budgets;
    moment timestamptz;
    spacing interval;
    turn timestamptz;
BEGIN
    SELECT * INTO b FROM budgets WHERE key = budget FOR UPDATE;
    IF NOT FOUND THEN
        INSERT INTO budgets (key) VALUES (budget) ON CONFLICT DO NOTHING;
        SELECT * INTO b FROM budgets WHERE key = budget FOR UPDATE;
    END IF;
    moment := clock_timestamp();
    on_probation := b.rejections > 0;
    booked_in := b.epoch;
    wait := 0;
    IF moment < b.closed_until THEN
        refusal := b.rejection;
        RETURN;
    END IF;

    spacing := make_interval(secs => CASE WHEN moment < b.slow_until THEN b.slowdown ELSE 1 END / rate);
    turn := greatest(CASE WHEN is_write THEN b.next_write_at ELSE b.next_read_at END, moment - 2 * spacing);
    wait := greatest(extract(epoch FROM turn - moment), 0);
    IF wait <= patience THEN
        UPDATE budgets SET
            next_read_at = CASE WHEN is_write THEN next_read_at ELSE turn + spacing END,
            next_write_at = CASE WHEN is_write THEN turn + spacing ELSE next_write_at END,
            -- A rejected key is tried by one call at a time: CCE locks it after five failures.
            closed_until = CASE WHEN on_probation THEN moment + interval '10 seconds' ELSE closed_until END
        WHERE key = budget;
    END IF;
END $$;
