-- What workers write. They lock in the order that users' writes do: the cluster, its children, its work row.

-- Leases due clusters. The four arrays tell of the lanes in which the caller has passes running.
CREATE FUNCTION claim_work(
    most integer, urgent_width integer, check_width integer,
    accounts uuid[], urgencies boolean[], pass_counts integer[], widths integer[], lease float8
) RETURNS SETOF work LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    -- A claim that a crash undoes is harmless: its fence then matches nothing.
    SET LOCAL synchronous_commit = off;
    RETURN QUERY
    UPDATE work SET fence = gen_random_uuid(), leased_until = now() + make_interval(secs => lease)
    WHERE cluster_id = ANY (ARRAY(
        SELECT w.cluster_id
        FROM resources a
        CROSS JOIN (VALUES (true, urgent_width), (false, check_width)) lane (urgent, width)
        LEFT JOIN unnest(accounts, urgencies, pass_counts, widths) load (account_id, urgent, passes, width)
            ON load.account_id = a.id AND load.urgent = lane.urgent
        CROSS JOIN LATERAL (
            SELECT cluster_id, due_at FROM work
            WHERE account_id = a.id AND urgent = lane.urgent AND due_at <= now() AND leased_until < now()
            ORDER BY due_at LIMIT greatest(coalesce(load.width, lane.width) - coalesce(load.passes, 0), 0)
            FOR UPDATE SKIP LOCKED) w
        WHERE a.kind = 'Account'
        ORDER BY lane.urgent DESC,
            coalesce(load.passes, 0) + row_number() OVER (PARTITION BY a.id, lane.urgent ORDER BY w.due_at)
        LIMIT most))
    RETURNING *;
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
        UPDATE resources SET memory = new_memory, engaged = true WHERE id = resource AND stamp = resource_stamp;
    END IF;
    RETURN FOUND;
END $$;

CREATE TYPE pass_outcome AS (
    id uuid, stamp bigint, gone boolean, phase text, reconciling boolean, report text,
    version text, observed_at timestamptz, memory text, engaged boolean, claim text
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
            UPDATE resources SET memory = o.memory, engaged = o.engaged, report = o.report, version = o.version,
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

CREATE TYPE booking AS (key text, is_write boolean, per_second float8, patience float8);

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
