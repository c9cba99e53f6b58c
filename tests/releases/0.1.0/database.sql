SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE TYPE public.booking AS (
	key text,
	is_write boolean,
	per_second double precision,
	patience double precision
);
CREATE TYPE public.new_event AS (
	project text,
	type text,
	kind text,
	cluster text,
	namespace text,
	name text,
	generation bigint,
	actor text,
	message text,
	request_id text
);
CREATE TYPE public.pass_outcome AS (
	id uuid,
	stamp bigint,
	gone boolean,
	phase text,
	reconciling boolean,
	report text,
	version text,
	observed_at timestamp with time zone,
	memory text,
	engaged boolean,
	claim text
);
CREATE TYPE public.resource_change AS (
	action text,
	id uuid,
	stamp bigint,
	engaged boolean,
	parent_id uuid,
	cluster_id uuid,
	kind text,
	project text,
	cluster text,
	namespace text,
	name text,
	document text,
	secrets bytea,
	generation bigint,
	cascading boolean,
	request text,
	labels text[],
	provider text,
	account text,
	region text,
	phase text,
	reconciling boolean,
	report text,
	claim text,
	author text
);
CREATE FUNCTION public.act_on_resource(c public.resource_change) RETURNS void
    LANGUAGE plpgsql
    AS $$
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
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.work (
    cluster_id uuid NOT NULL,
    account_id uuid NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL,
    urgent boolean DEFAULT true NOT NULL,
    wake bigint DEFAULT 0 NOT NULL,
    fence uuid,
    leased_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    released_at timestamp with time zone DEFAULT now() NOT NULL,
    observed_at timestamp with time zone
)
WITH (fillfactor='50');
CREATE FUNCTION public.claim_work(most integer, urgent_width integer, check_width integer, accounts uuid[], urgencies boolean[], pass_counts integer[], widths integer[], lease double precision) RETURNS SETOF public.work
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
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
CREATE FUNCTION public.commit_changes(clusters uuid[], inserts public.resource_change[], updates public.resource_change[], updated uuid[], others public.resource_change[], events public.new_event[], receipt_id uuid, receipt bytea, in_company boolean) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_nestloop TO 'off'
    SET jit TO 'off'
    AS $$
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
CREATE FUNCTION public.commit_intent(unit uuid, held uuid, unit_stamp bigint, resource uuid, resource_stamp bigint, new_memory text) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.insert_resources(inserts public.resource_change[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.number_events() RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('fleetwright.events'));
    WITH arrived AS (DELETE FROM event_inbox WHERE position > 0 RETURNING *)
    INSERT INTO events (time, project, type, kind, cluster, namespace, name, generation, actor, message, request_id)
    SELECT time, (event).* FROM arrived ORDER BY position;
END $$;
CREATE FUNCTION public.record_pass(unit uuid, held uuid, seen_wake bigint, outcomes public.pass_outcome[], events public.new_event[], due_in double precision, is_urgent boolean, observed timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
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
CREATE FUNCTION public.take_budget(budget text, is_write boolean, rate double precision, patience double precision, OUT wait double precision, OUT on_probation boolean, OUT refusal text, OUT booked_in bigint) RETURNS record
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.update_resources(updates public.resource_change[], ids uuid[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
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
CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);
CREATE UNLOGGED TABLE public.budgets (
    key text NOT NULL,
    next_read_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    next_write_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    epoch bigint DEFAULT 0 NOT NULL,
    slowdown double precision DEFAULT 1 NOT NULL,
    slow_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    reads_paused_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    rejections integer DEFAULT 0 NOT NULL,
    rejection text,
    closed_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL
);
CREATE TABLE public.event_floor (
    id bigint NOT NULL
);
CREATE TABLE public.event_inbox (
    "position" bigint NOT NULL,
    "time" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    event public.new_event NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='1000', vacuum_truncate='false');
ALTER TABLE public.event_inbox ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.event_inbox_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.events (
    id bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    project text,
    type text,
    kind text,
    cluster text,
    namespace text,
    name text,
    generation bigint,
    actor text,
    message text,
    request_id text
);
ALTER TABLE public.events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.receipts (
    id uuid NOT NULL,
    sealed bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.resources (
    id uuid NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    project text NOT NULL COLLATE pg_catalog."C",
    cluster text NOT NULL COLLATE pg_catalog."C",
    namespace text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    parent_id uuid,
    format smallint DEFAULT 1 NOT NULL,
    document text NOT NULL,
    secrets bytea,
    generation bigint NOT NULL,
    author text NOT NULL,
    deleting boolean DEFAULT false NOT NULL,
    cascading boolean DEFAULT false NOT NULL,
    request text,
    stamp bigint DEFAULT 1 NOT NULL,
    labels text[] NOT NULL,
    provider text,
    account text,
    region text,
    phase text NOT NULL,
    reconciling boolean NOT NULL,
    report text NOT NULL,
    version text,
    observed_at timestamp with time zone,
    memory text,
    engaged boolean DEFAULT false NOT NULL,
    claim text
)
WITH (fillfactor='80', toast_tuple_target='8160');
CREATE TABLE public.revisions (
    resource_id uuid NOT NULL,
    generation bigint NOT NULL,
    author text NOT NULL,
    document text NOT NULL
);
CREATE TABLE public.tokens (
    hash bytea NOT NULL,
    project_id uuid NOT NULL,
    project text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone
);
INSERT INTO public._sqlx_migrations VALUES
	(1, 'tables', '2027-01-02 18:16:34.550321+00', true, '\xe58610c16eb0e8982fd573cbeb0e97f0c3ab9d73e71d000e9d63d4d5959a1096c4345938928d89ea558f073a1d6b2f3d', 47593544),
	(2, 'commits', '2027-01-02 18:16:34.550321+00', true, '\x49bb2afd842cca12766380a4134503ebbdb5ace9b84b31fcd8caf4d237a532c82e8eadfbc2234ac84a013ebeb4666777', 10930446),
	(3, 'workers', '2027-01-02 18:16:34.550321+00', true, '\x03768aabfbca79c3f6c8962839424690af4803c1833b6a889539382657bae98681b568c22604e29bb1e60905fed521eb', 3865368);
INSERT INTO public.budgets VALUES
	('772d3b94bb05c1b7858b36610f8209c9c3116ac51a3146442b19341a34935cd3', '2027-01-02 18:16:37.814619+00', '2027-01-02 18:16:37.564585+00', 0, 1, '-infinity', '-infinity', 0, NULL, '-infinity'),
	('f9c9fbe6aa97c4914089c9a68244cf9c6dd4f45d417033665a7e982bf453c62d', '2027-01-02 18:16:35.50083+00', '2027-01-02 18:16:35.360485+00', 0, 1, '-infinity', '-infinity', 0, NULL, '-infinity'),
	('546b61fd52be8d513fde8ef81c28e63f301e5989bee2ef35d4f865ed1b5ee56a', '2027-01-02 18:16:35.897687+00', '2027-01-02 18:16:35.382564+00', 0, 1, '-infinity', '-infinity', 0, NULL, '-infinity'),
	('b113ecc33ff2ac67737b6b9a76a91f4244241b888821aa81025f1d258f769e2c', '2027-01-02 18:16:35.937795+00', '2027-01-02 18:16:35.794242+00', 0, 1, '-infinity', '-infinity', 0, NULL, '-infinity'),
	('9a14794ae1630529c420e8bd4becb7df187acff66401d13ce95d27e0c841589d', '2027-01-02 18:16:37.285618+00', '2027-01-02 18:16:37.170628+00', 0, 1, '-infinity', '-infinity', 0, NULL, '-infinity');
INSERT INTO public.event_floor VALUES
	(0);
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES
	(1, '2027-01-02 18:16:34.88921+00', 'shop', 'created', 'Project', NULL, NULL, 'shop', 1, 'instance-admin', 'created', NULL),
	(2, '2027-01-02 18:16:34.9312+00', 'shop', 'created', 'Account', NULL, NULL, 'alibaba', 1, 'instance-admin', 'created', NULL),
	(3, '2027-01-02 18:16:34.956856+00', 'shop', 'created', 'Account', NULL, NULL, 'tencent', 1, 'instance-admin', 'created', NULL),
	(4, '2027-01-02 18:16:34.976688+00', 'shop', 'created', 'Account', NULL, NULL, 'huawei', 1, 'instance-admin', 'created', NULL),
	(5, '2027-01-02 18:16:34.990865+00', 'shop', 'created', 'Account', NULL, NULL, 'otc', 1, 'instance-admin', 'created', NULL),
	(6, '2027-01-02 18:16:35.013793+00', 'shop', 'created', 'Account', NULL, NULL, 'ionos', 1, 'instance-admin', 'created', NULL),
	(7, '2027-01-02 18:16:35.119858+00', 'shop', 'created', 'Cluster', NULL, NULL, 'shop-hangzhou', 1, 'instance-admin', 'created', NULL),
	(8, '2027-01-02 18:16:35.119868+00', 'shop', 'created', 'Cluster', NULL, NULL, 'shop-guangzhou', 1, 'instance-admin', 'created', NULL),
	(9, '2027-01-02 18:16:35.119871+00', 'shop', 'created', 'Cluster', NULL, NULL, 'shop-beijing', 1, 'instance-admin', 'created', NULL),
	(10, '2027-01-02 18:16:35.119873+00', 'shop', 'created', 'Cluster', NULL, NULL, 'shop-biere', 1, 'instance-admin', 'created', NULL),
	(11, '2027-01-02 18:16:35.119875+00', 'shop', 'created', 'Cluster', NULL, NULL, 'shop-frankfurt', 1, 'instance-admin', 'created', NULL),
	(12, '2027-01-02 18:16:35.119877+00', 'shop', 'created', 'NodePool', 'shop-hangzhou', NULL, 'workers', 1, 'instance-admin', 'created', NULL),
	(13, '2027-01-02 18:16:35.119879+00', 'shop', 'created', 'NodePool', 'shop-guangzhou', NULL, 'workers', 1, 'instance-admin', 'created', NULL),
	(14, '2027-01-02 18:16:35.119881+00', 'shop', 'created', 'NodePool', 'shop-beijing', NULL, 'workers', 1, 'instance-admin', 'created', NULL),
	(15, '2027-01-02 18:16:35.119882+00', 'shop', 'created', 'NodePool', 'shop-biere', NULL, 'workers', 1, 'instance-admin', 'created', NULL),
	(16, '2027-01-02 18:16:35.119884+00', 'shop', 'created', 'NodePool', 'shop-frankfurt', NULL, 'workers', 1, 'instance-admin', 'created', NULL),
	(17, '2027-01-02 18:16:35.119886+00', 'shop', 'created', 'Node', 'shop-beijing', NULL, 'single', 1, 'instance-admin', 'created', NULL),
	(18, '2027-01-02 18:16:35.119888+00', 'shop', 'created', 'Addon', 'shop-beijing', NULL, 'metrics-server', 1, 'instance-admin', 'created', NULL),
	(19, '2027-01-02 18:16:35.11989+00', 'shop', 'created', 'Namespace', 'shop-beijing', NULL, 'web', 1, 'instance-admin', 'created', NULL),
	(20, '2027-01-02 18:16:35.119891+00', 'shop', 'created', 'VolumeClaim', 'shop-beijing', 'web', 'data', 1, 'instance-admin', 'created', NULL),
	(21, '2027-01-02 18:16:35.119893+00', 'shop', 'created', 'Application', 'shop-beijing', 'web', 'front', 1, 'instance-admin', 'created', NULL),
	(22, '2027-01-02 18:16:35.22376+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-beijing', 1, 'fleetwright', 'CreateCluster', '77b15333-2cf5-435e-a5c8-6d7a2ecafd98'),
	(23, '2027-01-02 18:16:35.223777+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-beijing', 1, 'fleetwright', 'creating: the cloud accepted CreateCluster', NULL),
	(24, '2027-01-02 18:16:35.226574+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-biere', 1, 'fleetwright', 'CreateCluster', '996eb6eb-0dad-4f05-a7ab-0f258b2c7c3d'),
	(25, '2027-01-02 18:16:35.226585+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-biere', 1, 'fleetwright', 'creating: the cloud accepted CreateCluster', NULL),
	(26, '2027-01-02 18:16:35.233239+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-frankfurt', 1, 'fleetwright', 'CreateCluster', NULL),
	(27, '2027-01-02 18:16:35.23325+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-frankfurt', 1, 'fleetwright', 'creating: the cloud accepted CreateCluster', NULL),
	(28, '2027-01-02 18:16:35.238898+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-guangzhou', 1, 'fleetwright', 'CreateCluster', 'ca7558fe-af2c-4630-bcfe-a0578de21cd1'),
	(29, '2027-01-02 18:16:35.238909+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-guangzhou', 1, 'fleetwright', 'creating: the cloud accepted CreateCluster', NULL),
	(30, '2027-01-02 18:16:35.241781+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-hangzhou', 1, 'fleetwright', 'CreateCluster', '05543a77-3626-41c4-b267-3e833a138d47'),
	(31, '2027-01-02 18:16:35.24179+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-hangzhou', 1, 'fleetwright', 'creating: the cloud accepted CreateCluster', NULL),
	(32, '2027-01-02 18:16:35.378318+00', 'shop', 'cloud_write', 'NodePool', 'shop-biere', NULL, 'workers', 1, 'fleetwright', 'CreateNodePool', 'e494c1c6-da36-447a-8c33-f69664440c06'),
	(33, '2027-01-02 18:16:35.37833+00', 'shop', 'phase_changed', 'NodePool', 'shop-biere', NULL, 'workers', 1, 'fleetwright', 'creating: the cloud accepted CreateNodePool', NULL),
	(34, '2027-01-02 18:16:35.378333+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-biere', 1, 'fleetwright', 'ready', NULL),
	(35, '2027-01-02 18:16:35.386867+00', 'shop', 'cloud_write', 'NodePool', 'shop-frankfurt', NULL, 'workers', 1, 'fleetwright', 'CreateNodePool', NULL),
	(36, '2027-01-02 18:16:35.386877+00', 'shop', 'phase_changed', 'NodePool', 'shop-frankfurt', NULL, 'workers', 1, 'fleetwright', 'creating: the cloud accepted CreateNodePool', NULL),
	(37, '2027-01-02 18:16:35.38688+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-frankfurt', 1, 'fleetwright', 'ready', NULL),
	(38, '2027-01-02 18:16:35.401916+00', 'shop', 'cloud_write', 'NodePool', 'shop-hangzhou', NULL, 'workers', 1, 'fleetwright', 'CreateClusterNodePool', '2accfd69-0311-4695-af78-326f5c2415a4'),
	(39, '2027-01-02 18:16:35.401927+00', 'shop', 'phase_changed', 'NodePool', 'shop-hangzhou', NULL, 'workers', 1, 'fleetwright', 'creating: the cloud accepted CreateClusterNodePool', NULL),
	(40, '2027-01-02 18:16:35.40193+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-hangzhou', 1, 'fleetwright', 'ready', NULL),
	(41, '2027-01-02 18:16:35.45846+00', 'shop', 'cloud_write', 'NodePool', 'shop-guangzhou', NULL, 'workers', 1, 'fleetwright', 'CreateClusterNodePool', '3f9db11d-9955-4843-86da-f96a8d3415fa'),
	(42, '2027-01-02 18:16:35.458471+00', 'shop', 'phase_changed', 'NodePool', 'shop-guangzhou', NULL, 'workers', 1, 'fleetwright', 'creating: the cloud accepted CreateClusterNodePool', NULL),
	(43, '2027-01-02 18:16:35.515207+00', 'shop', 'phase_changed', 'NodePool', 'shop-biere', NULL, 'workers', 1, 'fleetwright', 'ready', NULL),
	(44, '2027-01-02 18:16:35.528287+00', 'shop', 'phase_changed', 'NodePool', 'shop-frankfurt', NULL, 'workers', 1, 'fleetwright', 'ready', NULL),
	(45, '2027-01-02 18:16:35.546788+00', 'shop', 'cloud_write', 'NodePool', 'shop-beijing', NULL, 'workers', 1, 'fleetwright', 'CreateNodePool', '9debf845-7722-4dc6-9608-7e1509934b1b'),
	(46, '2027-01-02 18:16:35.546799+00', 'shop', 'phase_changed', 'NodePool', 'shop-beijing', NULL, 'workers', 1, 'fleetwright', 'creating: the cloud accepted CreateNodePool', NULL),
	(47, '2027-01-02 18:16:35.546802+00', 'shop', 'cloud_write', 'Namespace', 'shop-beijing', NULL, 'web', 1, 'fleetwright', 'CreateNamespace', NULL),
	(48, '2027-01-02 18:16:35.546804+00', 'shop', 'phase_changed', 'Namespace', 'shop-beijing', NULL, 'web', 1, 'fleetwright', 'creating: the cloud accepted CreateNamespace', NULL),
	(49, '2027-01-02 18:16:35.546806+00', 'shop', 'cloud_write', 'VolumeClaim', 'shop-beijing', 'web', 'data', 1, 'fleetwright', 'CreatePersistentVolumeClaim', NULL),
	(50, '2027-01-02 18:16:35.546952+00', 'shop', 'phase_changed', 'VolumeClaim', 'shop-beijing', 'web', 'data', 1, 'fleetwright', 'creating: the cloud accepted CreatePersistentVolumeClaim', NULL),
	(51, '2027-01-02 18:16:35.546956+00', 'shop', 'cloud_write', 'Application', 'shop-beijing', 'web', 'front', 1, 'fleetwright', 'ApplyService', NULL),
	(52, '2027-01-02 18:16:35.546958+00', 'shop', 'phase_changed', 'Application', 'shop-beijing', 'web', 'front', 1, 'fleetwright', 'creating: the cloud accepted ApplyService', NULL),
	(53, '2027-01-02 18:16:35.54696+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-beijing', 1, 'fleetwright', 'ready', NULL),
	(54, '2027-01-02 18:16:35.556388+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-hangzhou', 1, 'fleetwright', 'updating: ACK reports scaling', NULL),
	(55, '2027-01-02 18:16:35.776244+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-hangzhou', 1, 'fleetwright', 'ready', NULL),
	(56, '2027-01-02 18:16:35.827783+00', 'shop', 'phase_changed', 'NodePool', 'shop-guangzhou', NULL, 'workers', 1, 'fleetwright', 'ready', NULL),
	(57, '2027-01-02 18:16:35.827793+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-guangzhou', 1, 'fleetwright', 'CreateClusterEndpoint', '5c508bbb-d377-4860-81dc-7374d60e8227'),
	(58, '2027-01-02 18:16:35.88292+00', 'shop', 'phase_changed', 'NodePool', 'shop-beijing', NULL, 'workers', 1, 'fleetwright', 'ready', NULL),
	(59, '2027-01-02 18:16:35.882934+00', 'shop', 'cloud_write', 'Node', 'shop-beijing', NULL, 'single', 1, 'fleetwright', 'CreateNode', '2ffb0660-12d6-43b6-8059-08e93a0d3317'),
	(60, '2027-01-02 18:16:35.882937+00', 'shop', 'phase_changed', 'Node', 'shop-beijing', NULL, 'single', 1, 'fleetwright', 'creating: the cloud accepted CreateNode', NULL),
	(61, '2027-01-02 18:16:35.882939+00', 'shop', 'phase_changed', 'Namespace', 'shop-beijing', NULL, 'web', 1, 'fleetwright', 'ready', NULL),
	(62, '2027-01-02 18:16:35.882941+00', 'shop', 'phase_changed', 'VolumeClaim', 'shop-beijing', 'web', 'data', 1, 'fleetwright', 'ready', NULL),
	(63, '2027-01-02 18:16:35.882943+00', 'shop', 'cloud_write', 'Application', 'shop-beijing', 'web', 'front', 1, 'fleetwright', 'ApplySecret', NULL),
	(64, '2027-01-02 18:16:35.901534+00', 'shop', 'phase_changed', 'NodePool', 'shop-hangzhou', NULL, 'workers', 1, 'fleetwright', 'ready', NULL),
	(65, '2027-01-02 18:16:35.941467+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-guangzhou', 1, 'fleetwright', 'ready', NULL),
	(66, '2027-01-02 18:16:36.059846+00', 'shop', 'phase_changed', 'Node', 'shop-beijing', NULL, 'single', 1, 'fleetwright', 'ready', NULL),
	(67, '2027-01-02 18:16:36.059859+00', 'shop', 'cloud_write', 'Addon', 'shop-beijing', NULL, 'metrics-server', 1, 'fleetwright', 'CreateAddonInstance', '3cfacc71-c168-440f-8202-3b09e1749071'),
	(68, '2027-01-02 18:16:36.059862+00', 'shop', 'phase_changed', 'Addon', 'shop-beijing', NULL, 'metrics-server', 1, 'fleetwright', 'creating: the cloud accepted CreateAddonInstance', NULL),
	(69, '2027-01-02 18:16:36.059864+00', 'shop', 'cloud_write', 'Application', 'shop-beijing', 'web', 'front', 1, 'fleetwright', 'ApplyDeployment', NULL),
	(70, '2027-01-02 18:16:36.199005+00', 'shop', 'phase_changed', 'Addon', 'shop-beijing', NULL, 'metrics-server', 1, 'fleetwright', 'ready', NULL),
	(71, '2027-01-02 18:16:36.331924+00', 'shop', 'phase_changed', 'Application', 'shop-beijing', 'web', 'front', 1, 'fleetwright', 'ready', NULL),
	(72, '2027-01-02 18:16:36.348+00', 'shop', 'created', 'Token', NULL, NULL, 'editor', NULL, 'instance-admin', 'role editor', NULL),
	(73, '2027-01-02 18:16:36.357932+00', 'shop', 'updated', 'NodePool', 'shop-beijing', NULL, 'workers', 2, 'editor', 'changed size', NULL),
	(74, '2027-01-02 18:16:36.385308+00', 'shop', 'cloud_write', 'NodePool', 'shop-beijing', NULL, 'workers', 2, 'fleetwright', 'UpdateNodePool', 'a3902d6a-08b5-43ec-baca-6d5f53d1862e'),
	(75, '2027-01-02 18:16:36.501345+00', 'shop', 'phase_changed', 'NodePool', 'shop-beijing', NULL, 'workers', 2, 'fleetwright', 'ready', NULL),
	(76, '2027-01-02 18:16:36.529359+00', 'shop', 'created', 'Token', NULL, NULL, 'yearly', NULL, 'instance-admin', 'role viewer', NULL),
	(77, '2027-01-02 18:16:36.587621+00', 'shop', 'created', 'Rollout', NULL, NULL, 'spring', 1, 'instance-admin', 'created', NULL),
	(78, '2027-01-02 18:16:36.681503+00', 'shop', 'rollout_progress', 'Rollout', NULL, NULL, 'spring', 1, 'instance-admin', 'cluster shop-beijing: upgrading', NULL),
	(79, '2027-01-02 18:16:36.681532+00', 'shop', 'rollout_progress', 'Rollout', NULL, NULL, 'spring', 1, 'instance-admin', 'cluster shop-frankfurt: upgrading', NULL),
	(80, '2027-01-02 18:16:36.681535+00', 'shop', 'rollout_progress', 'Rollout', NULL, NULL, 'spring', 1, 'instance-admin', 'wave 1 of 1 is upgrading', NULL),
	(81, '2027-01-02 18:16:36.995825+00', 'shop', 'updated', 'Cluster', NULL, NULL, 'shop-beijing', 2, 'instance-admin', 'changed version', NULL),
	(82, '2027-01-02 18:16:37.024494+00', 'shop', 'updated', 'Cluster', NULL, NULL, 'shop-frankfurt', 2, 'instance-admin', 'changed version', NULL),
	(83, '2027-01-02 18:16:37.051889+00', 'shop', 'phase_changed', 'NodePool', 'shop-frankfurt', NULL, 'workers', 1, 'fleetwright', 'updating: waiting for its turn after another change in its cluster', NULL),
	(84, '2027-01-02 18:16:37.051903+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-frankfurt', 2, 'fleetwright', 'UpdateCluster', NULL),
	(85, '2027-01-02 18:16:37.07998+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-beijing', 2, 'fleetwright', 'CreateUpgradeWorkFlow', 'c8d111c4-18d7-42df-8fc3-92c848f8ffbd'),
	(86, '2027-01-02 18:16:37.17563+00', 'shop', 'cloud_write', 'NodePool', 'shop-frankfurt', NULL, 'workers', 1, 'fleetwright', 'UpdateNodePool', NULL),
	(87, '2027-01-02 18:16:37.175643+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-frankfurt', 2, 'fleetwright', 'ready', NULL),
	(88, '2027-01-02 18:16:37.200604+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-beijing', 2, 'fleetwright', 'CreatePreCheck', '31dfa90c-eebf-4819-8ea7-82f1bd7f5a37'),
	(89, '2027-01-02 18:16:37.290044+00', 'shop', 'phase_changed', 'NodePool', 'shop-frankfurt', NULL, 'workers', 1, 'fleetwright', 'ready', NULL),
	(90, '2027-01-02 18:16:37.322718+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-beijing', 2, 'fleetwright', 'CreateClusterMasterSnapshot', 'c3796cc1-d9cb-4cd9-bfe4-babaf59c7108'),
	(91, '2027-01-02 18:16:37.332353+00', 'shop', 'rollout_progress', 'Rollout', NULL, NULL, 'spring', 1, 'instance-admin', 'cluster shop-frankfurt: upgraded', NULL),
	(92, '2027-01-02 18:16:37.448373+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-beijing', 2, 'fleetwright', 'UpgradeCluster', '35425b05-8d63-4a96-863d-eb95823f2471'),
	(93, '2027-01-02 18:16:37.577856+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-beijing', 2, 'fleetwright', 'CreatePostCheck', 'ffec675c-26b9-427c-8099-ff948332d718'),
	(94, '2027-01-02 18:16:37.820318+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-beijing', 2, 'fleetwright', 'ready', NULL),
	(95, '2027-01-02 18:16:37.950382+00', 'shop', 'rollout_progress', 'Rollout', NULL, NULL, 'spring', 1, 'instance-admin', 'cluster shop-beijing: upgraded', NULL),
	(96, '2027-01-02 18:16:37.950401+00', 'shop', 'phase_changed', 'Rollout', NULL, NULL, 'spring', 1, 'instance-admin', 'done', NULL);
INSERT INTO public.resources VALUES
	('01a2d79e-2352-71ce-8b25-6d81b59f01e3', 'Account', 'shop', '', '', 'alibaba', '01a2d79e-2339-7693-bfd2-c35af3351630', 1, '{"kind":"Account","name":"alibaba","labels":{},"spec":{"endpoint":"http://127.0.0.1:42785","provider":"alibaba","rate_limit":{"reads_per_second":100000,"writes_per_second":100000}},"id":"01a2d79e-2352-71ce-8b25-6d81b59f01e3","project":"shop","generation":1,"created_at":"2027-01-02T18:16:34.898385888Z","updated_at":"2027-01-02T18:16:34.898385888Z"}', '\x630dcd29c0409268b85c2d284b1e1277c2d12282c831f16a5049f8d0e84cee343ddb7a4a21ed85e68054cddfce968b486d32605fc55673fbd99c9d341fe1d66c6417d075da33392a19383755c7dc90bf59145f13e0eb90b99265db5ee7af745e8bae0e6651d6745b9089a56af75ad22acb66a3015a02eb448d171ad5915fe7b18f5e9a8ea0a3ec6bb5f81e792afd68fddf7f47d1e14ec98c5ad3c07ccf7cf1bd0ab521c30edcf30f6f96d4935936057c7a5f11c1f49f52688424cc9c1d343950d967eedd2457fbdf9ec80746c1c29f3e7650407f5026', 1, 'instance-admin', false, false, NULL, 1, '{}', 'alibaba', NULL, NULL, 'ready', false, '{"observed_generation":1}', NULL, NULL, NULL, false, NULL),
	('01a2d79e-237b-7187-af19-52e4a66a79ee', 'Account', 'shop', '', '', 'tencent', '01a2d79e-2339-7693-bfd2-c35af3351630', 1, '{"kind":"Account","name":"tencent","labels":{},"spec":{"endpoint":"http://127.0.0.1:43757","provider":"tencent","rate_limit":{"reads_per_second":100000,"writes_per_second":100000}},"id":"01a2d79e-237b-7187-af19-52e4a66a79ee","project":"shop","generation":1,"created_at":"2027-01-02T18:16:34.939701461Z","updated_at":"2027-01-02T18:16:34.939701461Z"}', '\x630dcd291ba91bcb241df14ffb6e1ed8906ccfb0fae77ab07904b3e2a6edf54cc484b05bdd1b641f3ec916108edfe13f1d17a2410442b458782429a1089dd64b723c6655f492045bb9acb104fbfc9f16ecbe985a355f5b466f4c38ae521d99318e1fc39ed42d3e6c4a6db23fcef83b7dd963798f04db719b9b37edc5799eb170292272d5e088da2e9da7cf36fd6f3680a18d32ba3629e8c1867a689623c3bfe350b2426aa365ae9a31f4b2408c842756225ef26eab73acf8a466641edf57ea822b29363f758f480a6c35db47d1a3b5cee23f65511d019545f382944c5f779f0d9d96d2cc', 1, 'instance-admin', false, false, NULL, 1, '{}', 'tencent', NULL, NULL, 'ready', false, '{"observed_generation":1}', NULL, NULL, NULL, false, NULL),
	('01a2d79e-2391-7163-a839-e0e2b674c913', 'Account', 'shop', '', '', 'huawei', '01a2d79e-2339-7693-bfd2-c35af3351630', 1, '{"kind":"Account","name":"huawei","labels":{},"spec":{"endpoint":"http://127.0.0.1:43371","project_ids":{"ap-southeast-1":"c35f9f00f79842e486ef9ecf15ce375b","ap-southeast-3":"be0a3174ce5f9d7bf2e6ef6cfa674d80","cn-east-3":"18b88aaf249dbe22cf9017d4b7528a60","cn-north-4":"cab2add11c89461040c6d3a29fdef357","cn-south-1":"1879d5391c7184286977cb9a0919802b","eu-west-101":"1fa566e1e18b31efb897a35608c68364"},"provider":"huawei","rate_limit":{"reads_per_second":100000,"writes_per_second":100000}},"id":"01a2d79e-2391-7163-a839-e0e2b674c913","project":"shop","generation":1,"created_at":"2027-01-02T18:16:34.961592139Z","updated_at":"2027-01-02T18:16:34.961592139Z"}', '\x630dcd29b7ce0902f916c28e7e8ad0590eca9f7eafe5ef84bd31c5a55bd171335a7252e27766ce25583a721fa732f79fbde07eeb02a50a8225b15db3b159329ad7746edfee60d8a18a0ca166eaab0ae68858b7a52ce0586fc6ece9acfbda8bed44adfe36c0417f80e8a889d7ceeedae2dd3909759f4492432e6dbf6f0f90420b59a231436b0d60c3cefb0533f6bfd39bd3b961775b89a015b75fe156d347144d91abb0d234402a4abd14fae17a9b954ad14105c11a85863db60d685061c0f4585864753e852bf485b94ead3fa2d9354a9ef25c25669b5c9cf243f153', 1, 'instance-admin', false, false, NULL, 1, '{}', 'huawei', NULL, NULL, 'ready', false, '{"observed_generation":1}', NULL, NULL, NULL, false, NULL),
	('01a2d79e-23a6-705a-b2ca-3298d3d1b58e', 'Account', 'shop', '', '', 'otc', '01a2d79e-2339-7693-bfd2-c35af3351630', 1, '{"kind":"Account","name":"otc","labels":{},"spec":{"endpoint":"http://127.0.0.1:46057","project_ids":{"eu-ch2":"26a1980ae1a6df62396432db96e34764","eu-de":"1cb3d683645d5962be8ec4663e004415","eu-nl":"2a827fb37952630ace2a4de62b0e171f"},"provider":"otc","rate_limit":{"reads_per_second":100000,"writes_per_second":100000}},"id":"01a2d79e-23a6-705a-b2ca-3298d3d1b58e","project":"shop","generation":1,"created_at":"2027-01-02T18:16:34.982099803Z","updated_at":"2027-01-02T18:16:34.982099803Z"}', '\x630dcd290600089a80b0c9d8737f38374981a53d598dd80ea1ad6a257f99c0da2123f41a354086dc17594c327d7f8e86f4e6f230e1bffdabbe25d26b734ac44a618ac60135a055a983e5a2a3f32ee0419c60bfdcc27cbd6ae20de3766adde72da2fa45a7d908fe688c48556d43f272d992b7863f705fa2c9836eab511b4d8d7ed8cf91370384c9bf5def655447f6603a9a48bbefa9e31ffe6853de8602371151d43260aba103c1b277ca623df428e3a7f56a9c73deeb23228dc80ae059cb8b5b71b6d2ad9c7453accbb7c21cb60c891dd65e64a73f5e4a8fa9f14dc7', 1, 'instance-admin', false, false, NULL, 1, '{}', 'otc', NULL, NULL, 'ready', false, '{"observed_generation":1}', NULL, NULL, NULL, false, NULL),
	('01a2d79e-23b2-764c-88cd-6b68a9740fcb', 'Account', 'shop', '', '', 'ionos', '01a2d79e-2339-7693-bfd2-c35af3351630', 1, '{"kind":"Account","name":"ionos","labels":{},"spec":{"endpoint":"http://127.0.0.1:41855","provider":"ionos","rate_limit":{"reads_per_second":100000,"writes_per_second":100000}},"id":"01a2d79e-23b2-764c-88cd-6b68a9740fcb","project":"shop","generation":1,"created_at":"2027-01-02T18:16:34.994881891Z","updated_at":"2027-01-02T18:16:34.994881891Z"}', '\x630dcd295e369a4d2ffb19ac768d09fd87984df70485c0a8ab1b7a3d344106dd8712f48365e30fe72d2cda6c20488c09836b3b8c8dcc5cee51b828d8fcc45fb02f64f2ec26ef2f98b9fd15fbab1a2cf36d4f2ebfb15c65c14f228628af17f202913b8656cc2734b1e89e83058bf90a619e801bfd6435fb83a21189363ae6fe9f56e2a27b6933c855c2c471a5dec0f52d40c7e9f39a15c898b7bfa52b9c4b6c8c2dcfac893bd463d3275629d51a20178e7e73c3e15ddeaa554aa7c3f16a6b', 1, 'instance-admin', false, false, NULL, 1, '{}', 'ionos', NULL, NULL, 'ready', false, '{"observed_generation":1}', NULL, NULL, NULL, false, NULL),
	('01a2d79e-2339-7693-bfd2-c35af3351630', 'Project', 'shop', '', '', 'shop', NULL, 1, '{"kind":"Project","name":"shop","labels":{},"spec":{},"id":"01a2d79e-2339-7693-bfd2-c35af3351630","project":"shop","generation":1,"created_at":"2027-01-02T18:16:34.87225512Z","updated_at":"2027-01-02T18:16:34.87225512Z"}', NULL, 1, 'instance-admin', false, false, NULL, 2, '{}', NULL, NULL, NULL, 'ready', false, '{"observed_generation":1}', NULL, NULL, NULL, false, NULL),
	('01a2d79e-241b-71bf-ad42-5062ea0845f2', 'NodePool', 'shop', 'shop-biere', '', 'workers', '01a2d79e-2412-7664-aff9-23ad54c88a24', 1, '{"kind":"NodePool","name":"workers","cluster":"shop-biere","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"machine":{"data_disks":[{"size_gib":100,"type":"SSD"}],"login":{"key_pair":"ops"},"os":"HCE OS 2.0","system_disk":{"size_gib":40,"type":"SSD"},"type":"s3.large.2"},"node_labels":{"role":"web"},"size":2,"zones":["eu-de-01"]},"id":"01a2d79e-241b-71bf-ad42-5062ea0845f2","project":"shop","generation":1,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:35.086852238Z"}', NULL, 1, 'instance-admin', false, false, NULL, 1, '{}', 'otc', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"b0b9cbfc-d25e-43cc-a2f4-47e96faa2856","cloud_name":"workers","observed":{"version":"1.34","size":2,"ready_nodes":2,"chosen":{"cce.server_type":"vm","cce.storage":{"groups":[{"managed":true,"name":"vgpaas","selectors":["cceUse"],"spaces":[{"name":"runtime","percent":90},{"name":"kubernetes","percent":10}]}],"selectors":[{"count":1,"disk_type":"SSD","name":"cceUse","size_gib":100,"source":"evs"}]},"machine.billing.mode":"on_demand","machine.max_pods":110,"machine.runtime":"containerd","subnet_ids":["a7d2e3b1-64f8-4a95-b0c3-7e1d5f28c946"]},"outputs":{"current_nodes":2}}}', NULL, '2027-01-02 18:16:35.499825+00', '{"slots":[{"marker":"a1e91dc181","cloud_id":"b0b9cbfc-d25e-43cc-a2f4-47e96faa2856","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T18:16:35.370965128Z","absence":null,"applied":{"machine.data_disks":[{"size_gib":100,"type":"SSD"}],"machine.login.key_pair":"ops","machine.os":"HCE OS 2.0","machine.system_disk":{"size_gib":40,"type":"SSD"},"machine.type":"s3.large.2","node_labels":{"role":"web"},"size":2,"zones":["eu-de-01"]},"doubts":{},"owned":{"node_labels":[["role"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,2],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d79e-2412-7664-aff9-23ad54c88a24/NodePool/b0b9cbfc-d25e-43cc-a2f4-47e96faa2856'),
	('01a2d79e-2422-74ba-b4d0-584199e434cc', 'Node', 'shop', 'shop-beijing', '', 'single', '01a2d79e-240f-76d5-b72c-85990ab887f2', 1, '{"kind":"Node","name":"single","cluster":"shop-beijing","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"machine":{"data_disks":[{"size_gib":100,"type":"SSD"}],"login":{},"os":"Huawei Cloud EulerOS 2.0","system_disk":{"size_gib":40,"type":"SSD"},"type":"c6.large.2"},"zone":"cn-north-4a"},"id":"01a2d79e-2422-74ba-b4d0-584199e434cc","project":"shop","generation":1,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:35.086852238Z"}', '\x630dcd29d79e36f2cc16938160909e24156592bddee77248a471034b3cd5b2c09da72a3bee84a28efec3daf0ff9a620094d26d1c563db20fd53d75b514c2fe5244bfeed8982e5ac04107bfec140b9e0c966e3766314dd2f134f9fa1918967ab79aa62505ea6fba3654697a6d71e2530322714368631f0c60c884e6af004a4d9b405d646826eaa38fafaa8f8c47a25e5c15', 1, 'instance-admin', false, false, NULL, 1, '{}', 'huawei', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"0fbff66f-02c0-48ad-9937-ce0ae78dd38e","cloud_name":"single-8dfcd27b98","observed":{"state":"Active","version":"1.34","server_id":"40e3fbe3-69db-41fc-9a18-50ad8a2fcbdb","private_ip":"10.0.0.13","chosen":{"cce.private_ip":"10.0.0.13","cce.storage":{"groups":[{"managed":true,"name":"vgpaas","selectors":["cceUse"],"spaces":[{"name":"runtime","percent":90},{"name":"kubernetes","percent":10}]}],"selectors":[{"count":1,"disk_type":"SSD","name":"cceUse","size_gib":100,"source":"evs"}]},"machine.billing.mode":"on_demand","machine.public_ip.enabled":false,"machine.runtime":"containerd","subnet_id":"00e41db7-e56b-4946-bf91-27bb9effd664"}}}', NULL, '2027-01-02 18:16:37.032966+00', '{"slots":[{"marker":"8dfcd27b98","cloud_id":"0fbff66f-02c0-48ad-9937-ce0ae78dd38e","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T18:16:35.834593421Z","absence":null,"applied":{"machine.data_disks":[{"size_gib":100,"type":"SSD"}],"machine.login.password":"a2d8b65271a37f7da568151d7563daef","machine.os":"Huawei Cloud EulerOS 2.0","machine.system_disk":{"size_gib":40,"type":"SSD"},"machine.type":"c6.large.2","zone":"cn-north-4a"},"doubts":{},"owned":{},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d79e-240f-76d5-b72c-85990ab887f2/Node/0fbff66f-02c0-48ad-9937-ce0ae78dd38e'),
	('01a2d79e-2412-7664-aff9-23aeb7d56ac6', 'Cluster', 'shop', '', '', 'shop-frankfurt', '01a2d79e-23b2-764c-88cd-6b68a9740fcb', 1, '{"kind":"Cluster","name":"shop-frankfurt","labels":{"env":"staging","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"ionos","endpoint":{"allowed_cidrs":["203.0.113.0/24"]},"region":"de/fra","version":"1.35"},"id":"01a2d79e-2412-7664-aff9-23aeb7d56ac6","project":"shop","generation":2,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:37.007952405Z"}', NULL, 2, 'instance-admin', false, false, NULL, 2, '{env,env=staging,team,team=shop}', 'ionos', 'ionos', 'de/fra', 'ready', false, '{"observed_generation":2,"cloud_id":"dcf43e21-320e-4211-9eb1-e49d9d8727b4","cloud_name":"shop-frankfurt-9322b171e4","observed":{"state":"ACTIVE","version":"1.35.3","chosen":{"ionos.private_nodes":false,"maintenance_window":{"days":["wednesday"],"time":"02:41:17"}},"outputs":{"available_upgrade_versions":["1.36.0","1.36.1","1.36.2"],"viable_node_pool_versions":["1.33.3","1.33.6","1.33.8","1.34.1","1.34.2","1.34.5","1.35.0","1.35.1","1.35.3"]}},"children":{"ready":1}}', '1.35.3', '2027-01-02 18:16:37.280667+00', '{"slots":[{"marker":"9322b171e4","cloud_id":"dcf43e21-320e-4211-9eb1-e49d9d8727b4","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T18:16:35.202168254Z","absence":null,"applied":{"endpoint.allowed_cidrs":["203.0.113.0/24"],"version":"1.35"},"doubts":{},"owned":{},"writing_until":null,"sent":{}}],"progress":{"stamps":[2,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, 'ionos/dcf43e21-320e-4211-9eb1-e49d9d8727b4'),
	('01a2d79e-241a-721c-ab8e-69da691de94d', 'NodePool', 'shop', 'shop-beijing', '', 'workers', '01a2d79e-240f-76d5-b72c-85990ab887f2', 1, '{"kind":"NodePool","name":"workers","cluster":"shop-beijing","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"machine":{"data_disks":[{"size_gib":100,"type":"SSD"}],"login":{"key_pair":"ops"},"os":"Huawei Cloud EulerOS 2.0","system_disk":{"size_gib":40,"type":"SSD"},"type":"c6.large.2"},"node_labels":{"role":"web"},"size":3,"zones":["cn-north-4a"]},"id":"01a2d79e-241a-721c-ab8e-69da691de94d","project":"shop","generation":2,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:36.354208789Z"}', NULL, 2, 'editor', false, false, NULL, 2, '{}', 'huawei', NULL, NULL, 'ready', false, '{"observed_generation":2,"cloud_id":"6007c6f3-ec42-4080-a7e0-9369b55eaeeb","cloud_name":"workers","observed":{"version":"1.34","size":3,"ready_nodes":3,"outdated_nodes":0,"chosen":{"cce.server_type":"vm","cce.storage":{"groups":[{"managed":true,"name":"vgpaas","selectors":["cceUse"],"spaces":[{"name":"runtime","percent":90},{"name":"kubernetes","percent":10}]}],"selectors":[{"count":1,"disk_type":"SSD","name":"cceUse","size_gib":100,"source":"evs"}]},"machine.billing.mode":"on_demand","machine.max_pods":110,"machine.runtime":"containerd","subnet_ids":["00e41db7-e56b-4946-bf91-27bb9effd664"]},"outputs":{"current_nodes":3}}}', NULL, '2027-01-02 18:16:37.028552+00', '{"slots":[{"marker":"2fdf58238a","cloud_id":"6007c6f3-ec42-4080-a7e0-9369b55eaeeb","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T18:16:35.362673306Z","absence":null,"applied":{"machine.data_disks":[{"size_gib":100,"type":"SSD"}],"machine.login.key_pair":"ops","machine.os":"Huawei Cloud EulerOS 2.0","machine.system_disk":{"size_gib":40,"type":"SSD"},"machine.type":"c6.large.2","node_labels":{"role":"web"},"size":3,"zones":["cn-north-4a"]},"doubts":{},"owned":{"node_labels":[["role"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[2,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d79e-240f-76d5-b72c-85990ab887f2/NodePool/6007c6f3-ec42-4080-a7e0-9369b55eaeeb'),
	('01a2d79e-241b-71bf-ad42-50635bbc6168', 'NodePool', 'shop', 'shop-frankfurt', '', 'workers', '01a2d79e-2412-7664-aff9-23aeb7d56ac6', 1, '{"kind":"NodePool","name":"workers","cluster":"shop-frankfurt","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"autoscaling":{"max":6,"min":2},"ionos":{"datacenter_id":"8e1f9c2d-3b4a-4c6d-9e8f-9a0b1c2d3e4f"},"machine":{"cores":2,"memory_gib":4,"system_disk":{"size_gib":100,"type":"SSD"}},"node_labels":{"role":"web"}},"id":"01a2d79e-241b-71bf-ad42-50635bbc6168","project":"shop","generation":1,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:35.086852238Z"}', NULL, 1, 'instance-admin', false, false, NULL, 1, '{}', 'ionos', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"458e4dac-0b6f-4305-92b5-473e214b43c8","cloud_name":"workers","observed":{"state":"ACTIVE","version":"1.35.3","size":2,"ready_nodes":2,"chosen":{"ionos.cpu_family":"INTEL_ICELAKE","ionos.server_type":"DedicatedCore","maintenance_window":{"days":["wednesday"],"time":"02:41:17"},"zones":["AUTO"]}}}', NULL, '2027-01-02 18:16:37.284564+00', '{"slots":[{"marker":"22ac588c01","cloud_id":"458e4dac-0b6f-4305-92b5-473e214b43c8","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T18:16:35.383533764Z","absence":null,"applied":{"autoscaling":{"max":6,"min":2},"ionos.datacenter_id":"8e1f9c2d-3b4a-4c6d-9e8f-9a0b1c2d3e4f","machine.cores":2,"machine.memory_gib":4,"machine.system_disk.size_gib":100,"machine.system_disk.type":"SSD","node_labels":{"role":"web"},"version":"1.35"},"doubts":{},"owned":{"node_labels":[["role"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d79e-2412-7664-aff9-23aeb7d56ac6/NodePool/458e4dac-0b6f-4305-92b5-473e214b43c8'),
	('01a2d79e-2412-7664-aff9-23ad54c88a24', 'Cluster', 'shop', '', '', 'shop-biere', '01a2d79e-23a6-705a-b2ca-3298d3d1b58e', 1, '{"kind":"Cluster","name":"shop-biere","labels":{"env":"prod","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"otc","network":{"mode":"overlay_l2","subnet_ids":["a7d2e3b1-64f8-4a95-b0c3-7e1d5f28c946"],"vpc_id":"5f1c7a52-90be-4c0e-8d5e-2b6f3a9c41d7"},"region":"eu-de","tier":"cce.s2.small","version":"1.34"},"id":"01a2d79e-2412-7664-aff9-23ad54c88a24","project":"shop","generation":1,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:35.086852238Z"}', NULL, 1, 'instance-admin', false, false, NULL, 1, '{env,env=prod,team,team=shop}', 'otc', 'otc', 'eu-de', 'ready', false, '{"observed_generation":1,"cloud_id":"8336db49-f978-4965-9d6b-a22bad78550e","cloud_name":"shop-biere","observed":{"state":"Available","version":"1.34","private_endpoint":"https://10.0.0.2:5443","chosen":{"cce.authentication_mode":"rbac","cce.billing.mode":"on_demand","cce.enterprise_project_id":"0","cce.master_type":"VirtualMachine","hibernated":false,"network.pod_cidrs":["172.16.0.0/16"],"network.proxy_mode":"iptables","network.security_group_id":"4140facf-b320-4713-865c-bebade6a7e5a","network.service_cidr":"10.247.0.0/16"},"outputs":{"category":"CCE","platform_version":"cce.4.0"}},"children":{"ready":1}}', '1.34', '2027-01-02 18:16:35.491762+00', '{"slots":[{"marker":"71e70f0e63","cloud_id":"8336db49-f978-4965-9d6b-a22bad78550e","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T18:16:35.188913569Z","absence":null,"applied":{"network.mode":"overlay_l2","network.subnet_ids":["a7d2e3b1-64f8-4a95-b0c3-7e1d5f28c946"],"network.vpc_id":"5f1c7a52-90be-4c0e-8d5e-2b6f3a9c41d7","tier":"cce.s2.small","version":"1.34"},"doubts":{},"owned":{},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,2],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, 'otc/8336db49-f978-4965-9d6b-a22bad78550e'),
	('01a2d79e-2423-77ec-8f21-576f35874011', 'VolumeClaim', 'shop', 'shop-beijing', 'web', 'data', '01a2d79e-240f-76d5-b72c-85990ab887f2', 1, '{"kind":"VolumeClaim","name":"data","cluster":"shop-beijing","namespace":"web","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"size_gib":10},"id":"01a2d79e-2423-77ec-8f21-576f35874011","project":"shop","generation":1,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:35.086852238Z"}', NULL, 1, 'instance-admin', false, false, NULL, 1, '{}', 'huawei', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"web/data","cloud_name":"web/data","observed":{"state":"Bound","chosen":{"access_modes":["ReadWriteOnce"],"storage_class":"standard"},"outputs":{"capacity_gib":10,"created_at":"2027-01-02T18:16:35Z","uid":"83778718-e198-46ae-a413-706dfe775757","volume":"pvc-83778718-e198-46ae-a413-706dfe775757"}}}', NULL, '2027-01-02 18:16:37.053395+00', '{"slots":[{"marker":"6c74c84130","cloud_id":"web/data","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T18:16:35.429055481Z","absence":null,"applied":{"size_gib":10},"doubts":{},"owned":{},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d79e-240f-76d5-b72c-85990ab887f2/VolumeClaim/web/data'),
	('01a2d79e-2423-77ec-8f21-5770825257fc', 'Application', 'shop', 'shop-beijing', 'web', 'front', '01a2d79e-240f-76d5-b72c-85990ab887f2', 1, '{"kind":"Application","name":"front","cluster":"shop-beijing","namespace":"web","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"compose":"services: {front: {image: nginx, environment: [KEY]}} # 店 Grüße"},"id":"01a2d79e-2423-77ec-8f21-5770825257fc","project":"shop","generation":1,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:35.086852238Z"}', '\x630dcd297f3ec085312c74e7cd275ba118320d747eebc36658cea9268d099835216cc04bb2afb50e01db01f6c3a2ec55f3587834b71acf0e92cf55191afb1700c7073b34ba33afdc02d89aadd655c022b2742b7285c456df960e9d19681172391fe2e75cdc533c59cccc0bc172f06024820ff0f843176a1d67ddabea11c4c2c69097b00c59774a4b4c51', 1, 'instance-admin', false, false, NULL, 1, '{}', 'huawei', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"web/front","cloud_name":"web/front","observed":{"services":[{"name":"front","replicas":1,"ready_replicas":1}]}}', NULL, '2027-01-02 18:16:37.057763+00', '{"slots":[{"marker":"c76a739699","cloud_id":"web/front","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T18:16:35.540731047Z","absence":null,"applied":{"always_pull":false,"compose":"services: {front: {image: nginx, environment: [KEY]}} # 店 Grüße","environment":{},"live_version":"","objects":"as the Compose file has them","secret_environment":"6ecdc782ca3b5a6305d5702600b743a3","strategy":"rolling","version":""},"doubts":{},"owned":{},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d79e-240f-76d5-b72c-85990ab887f2/Application/web/front'),
	('01a2d79e-2423-77ec-8f21-576d04524022', 'Addon', 'shop', 'shop-beijing', '', 'metrics-server', '01a2d79e-240f-76d5-b72c-85990ab887f2', 1, '{"kind":"Addon","name":"metrics-server","cluster":"shop-beijing","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{},"id":"01a2d79e-2423-77ec-8f21-576d04524022","project":"shop","generation":1,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:35.086852238Z"}', '\x630dcd29a6092db7d8c53f020926a3de6ff632d78dedc82b07305a548fc7a343be46b95ea335bbee49234c31b409f0a2d59c4fdb8c1729bb8def4340cda7bd47b15b4a0dacad46df061e00a06e2bc47b54d9999e65935ed1c8fb7484df4d086f5aba4623a4b19fc42a6ff94c09f08f81748b9830f61b704569d4430ff036a781f8db990b54b3140cded19be23f38e368cf3c7111e17aebdd', 1, 'instance-admin', false, false, NULL, 1, '{}', 'huawei', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"18212e7e-9674-4de4-bdbd-4195288b814c","cloud_name":"metrics-server","observed":{"state":"running","version":"1.3.104","chosen":{"template":"metrics-server"},"outputs":{"description":"Resource metrics"}}}', NULL, '2027-01-02 18:16:37.039806+00', '{"slots":[{"marker":"8476014cbb","cloud_id":"18212e7e-9674-4de4-bdbd-4195288b814c","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T18:16:36.028891567Z","absence":null,"applied":{"secret_values":"08b6ce8915b190c7fbd89dbc7fde9dbe"},"doubts":{},"owned":{"secret_values":[["custom","key"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d79e-240f-76d5-b72c-85990ab887f2/Addon/metrics-server'),
	('01a2d79e-2423-77ec-8f21-576ea4824f1e', 'Namespace', 'shop', 'shop-beijing', '', 'web', '01a2d79e-240f-76d5-b72c-85990ab887f2', 1, '{"kind":"Namespace","name":"web","cluster":"shop-beijing","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{},"id":"01a2d79e-2423-77ec-8f21-576ea4824f1e","project":"shop","generation":1,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:35.086852238Z"}', NULL, 1, 'instance-admin', false, false, NULL, 1, '{}', 'huawei', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"web","cloud_name":"web","observed":{"state":"Active","outputs":{"created_at":"2027-01-02T18:16:35Z","uid":"8ab14e09-b1f8-4d5f-a170-e3005815cbfa"}}}', NULL, '2027-01-02 18:16:37.045254+00', '{"slots":[{"marker":"cc6d26e2b2","cloud_id":"web","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T18:16:35.414292619Z","absence":null,"applied":{},"doubts":{},"owned":{},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d79e-240f-76d5-b72c-85990ab887f2/Namespace/web'),
	('01a2d79e-241c-7274-9054-d7950ec06b03', 'NodePool', 'shop', 'shop-hangzhou', '', 'workers', '01a2d79e-2416-72a3-81ab-065d9a4d0c27', 1, '{"kind":"NodePool","name":"workers","cluster":"shop-hangzhou","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"machine":{"login":{"key_pair":"ops"},"system_disk":{"size_gib":40,"type":"cloud_essd"},"type":"ecs.g7.xlarge"},"node_labels":{"role":"web"},"size":2,"subnet_ids":["vsw-bp1a2b3c4d5e6f7g8h9i0"]},"id":"01a2d79e-241c-7274-9054-d7950ec06b03","project":"shop","generation":1,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:35.086852238Z"}', NULL, 1, 'instance-admin', false, false, NULL, 1, '{}', 'alibaba', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"np4ea199996c80835bb8cd5aef55fbe021","cloud_name":"workers","observed":{"state":"active","version":"1.34.5-aliyun.1","size":2,"ready_nodes":2,"outdated_nodes":0,"chosen":{"alibaba.cloud_monitor":false,"alibaba.cpu_policy":"none","alibaba.management":{"enabled":false},"alibaba.multi_zone_policy":"PRIORITY","alibaba.resource_group_id":"rg-default","machine.billing.mode":"on_demand","machine.image_id":"aliyun_3_x64_20G_container_optimized_alibase_20260105.vhd","machine.os":"AliyunLinux3ContainerOptimized","machine.public_ip.bandwidth_mbps":0,"machine.runtime":"containerd","machine.security_group_ids":["sg-5fheg06201vt8tgh77em"],"unschedulable":false},"outputs":{"scaling_group_id":"asg-4ea199996c80835bb8cd","total_nodes":2}}}', NULL, '2027-01-02 18:16:35.889565+00', '{"slots":[{"marker":"d81ddf5a6e","cloud_id":"np4ea199996c80835bb8cd5aef55fbe021","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T18:16:35.399614718Z","absence":null,"applied":{"machine.login.key_pair":"ops","machine.system_disk.size_gib":40,"machine.system_disk.type":"cloud_essd","machine.type":"ecs.g7.xlarge","node_labels":{"role":"web"},"size":2,"subnet_ids":["vsw-bp1a2b3c4d5e6f7g8h9i0"],"version":"1.34"},"doubts":{},"owned":{"node_labels":[["role"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,2],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d79e-2416-72a3-81ab-065d9a4d0c27/NodePool/np4ea199996c80835bb8cd5aef55fbe021'),
	('01a2d79e-241b-71bf-ad42-5064911f7c7e', 'NodePool', 'shop', 'shop-guangzhou', '', 'workers', '01a2d79e-2413-7075-a0db-6367a8fc5734', 1, '{"kind":"NodePool","name":"workers","cluster":"shop-guangzhou","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"machine":{"login":{"key_pair":"skey-abcd1234"},"security_group_ids":["sg-abcd1234"],"system_disk":{"size_gib":50,"type":"CLOUD_PREMIUM"},"type":"S5.MEDIUM4"},"node_labels":{"role":"web"},"size":2,"subnet_ids":["subnet-abcd1234"]},"id":"01a2d79e-241b-71bf-ad42-5064911f7c7e","project":"shop","generation":1,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:35.086852238Z"}', NULL, 1, 'instance-admin', false, false, NULL, 1, '{}', 'tencent', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"np-b1f190d6","cloud_name":"workers","observed":{"state":"normal","size":2,"ready_nodes":2,"chosen":{"deletion_protection":false,"machine.billing.mode":"on_demand","machine.max_pods":0,"machine.os":"tlinux3.1x86_64","machine.public_ip.bandwidth_mbps":0,"machine.public_ip.charge_mode":"TRAFFIC_POSTPAID_BY_HOUR","machine.public_ip.enabled":false,"machine.runtime":"containerd","tencent.os_edition":"GENERAL","tencent.scaling_group.cooldown":"5m","tencent.scaling_group.name":"tke-np-b1f190d6","tencent.scaling_group.project_id":0,"tencent.scaling_group.retry_policy":"IMMEDIATE_RETRY","tencent.scaling_group.scaling_mode":"CLASSIC_SCALING","tencent.scaling_group.subnet_policy":"PRIORITY","tencent.scaling_group.termination_policy":"OLDEST_INSTANCE","unschedulable":false},"outputs":{"attached_nodes":0,"launch_configuration_id":"asc-k6qr6leu","node_count":2,"scaled_nodes":2,"scaling_group_id":"asg-l0o1hz1m"}}}', NULL, '2027-01-02 18:16:35.805032+00', '{"slots":[{"marker":"5698124cd6","cloud_id":"np-b1f190d6","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T18:16:35.451122052Z","absence":null,"applied":{"machine.login.key_pair":"skey-abcd1234","machine.security_group_ids":["sg-abcd1234"],"machine.system_disk.size_gib":50,"machine.system_disk.type":"CLOUD_PREMIUM","machine.type":"S5.MEDIUM4","node_labels":{"role":"web"},"size":2,"subnet_ids":["subnet-abcd1234"],"version":"1.34"},"doubts":{},"owned":{"node_labels":[["role"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,2],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d79e-2413-7075-a0db-6367a8fc5734/NodePool/np-b1f190d6'),
	('01a2d79e-2416-72a3-81ab-065d9a4d0c27', 'Cluster', 'shop', '', '', 'shop-hangzhou', '01a2d79e-2352-71ce-8b25-6d81b59f01e3', 1, '{"kind":"Cluster","name":"shop-hangzhou","labels":{"env":"prod","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"alibaba","alibaba":{"nat_gateway":true},"endpoint":{"public":true},"network":{"mode":"flannel","pod_cidrs":["172.20.0.0/16"],"service_cidr":"172.21.0.0/20","subnet_ids":["vsw-bp1a2b3c4d5e6f7g8h9i0"],"vpc_id":"vpc-bp1a2b3c4d5e6f7g8h9i0"},"region":"cn-hangzhou","tags":{"cost-center":"cc-4821"},"tier":"ack.pro.small","version":"1.34"},"id":"01a2d79e-2416-72a3-81ab-065d9a4d0c27","project":"shop","generation":1,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:35.086852238Z"}', NULL, 1, 'instance-admin', false, false, NULL, 1, '{env,env=prod,team,team=shop}', 'alibaba', 'alibaba', 'cn-hangzhou', 'ready', false, '{"observed_generation":1,"cloud_id":"c9f2f703ecc3b12716f92041c63b0dd0e","cloud_name":"shop-hangzhou","observed":{"state":"running","version":"1.34.5-aliyun.1","public_endpoint":"https://203.0.113.129:6443","private_endpoint":"https://10.0.0.2:6443","private_ip":"10.0.0.2","public_ip":"203.0.113.129","chosen":{"alibaba.auto_upgrade":{"enabled":false},"alibaba.cluster_domain":"cluster.local","alibaba.resource_group_id":"rg-default","alibaba.timezone":"Asia/Shanghai","deletion_protection":false,"network.proxy_mode":"ipvs","network.security_group_id":"sg-5fheg06201vt8tgh77em","type":"managed"},"outputs":{"nat_gateway_id":"ngw-n2r7iairs50werbgsnwey","next_version":"1.35.3-aliyun.1","service_domain":"*.c9f2f703ecc3b12716f92041c63b0dd0e.cn-hangzhou.alicontainer.com","zone_id":"cn-hangzhou-a"}},"children":{"ready":1}}', '1.34.5-aliyun.1', '2027-01-02 18:16:35.884771+00', '{"slots":[{"marker":"9041ad9381","cloud_id":"c9f2f703ecc3b12716f92041c63b0dd0e","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T18:16:35.227093185Z","absence":null,"applied":{"alibaba.nat_gateway":true,"endpoint.public":true,"network.mode":"flannel","network.pod_cidrs":["172.20.0.0/16"],"network.service_cidr":"172.21.0.0/20","network.subnet_ids":["vsw-bp1a2b3c4d5e6f7g8h9i0"],"network.vpc_id":"vpc-bp1a2b3c4d5e6f7g8h9i0","tags":{"cost-center":"cc-4821"},"tier":"ack.pro.small","version":"1.34"},"doubts":{},"owned":{"tags":[["cost-center"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,2],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, 'alibaba/c9f2f703ecc3b12716f92041c63b0dd0e'),
	('01a2d79e-2413-7075-a0db-6367a8fc5734', 'Cluster', 'shop', '', '', 'shop-guangzhou', '01a2d79e-237b-7187-af19-52e4a66a79ee', 1, '{"kind":"Cluster","name":"shop-guangzhou","labels":{"env":"prod","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"tencent","endpoint":{"public":true,"security_group_id":"sg-abcd1234"},"network":{"pod_cidrs":["172.24.0.0/16"],"vpc_id":"vpc-abcd1234"},"region":"ap-guangzhou","tags":{"cost-center":"cc-4821"},"tier":"L20","version":"1.34"},"id":"01a2d79e-2413-7075-a0db-6367a8fc5734","project":"shop","generation":1,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:35.086852238Z"}', NULL, 1, 'instance-admin', false, false, NULL, 1, '{env,env=prod,team,team=shop}', 'tencent', 'tencent', 'ap-guangzhou', 'ready', false, '{"observed_generation":1,"cloud_id":"cls-y7qv8510","cloud_name":"shop-guangzhou","observed":{"state":"Running","version":"1.34.5","public_endpoint":"203.0.113.10","chosen":{"deletion_protection":false,"network.mode":"GR","network.proxy_mode":"iptables","network.service_cidr":"172.24.255.0/24","tencent.auto_upgrade_tier":false,"tencent.max_pods_per_node":256,"tencent.max_services":256,"tencent.node_name_type":"lan-ip","tencent.os":"tlinux3.1x86_64","tencent.os_edition":"GENERAL","tencent.project_id":0,"tencent.runtime":"containerd","tencent.runtime_version":"1.7.28","type":"managed"},"outputs":{"certificate_authority":"-----BEGIN CERTIFICATE-----\nMIIB3zCCAWagAwIBAgIUEE+Y74bzIB/f/rbhFPVnqKh/0WAwCgYIKoZIzj0EAwMw\nHjEcMBoGA1UEAwwTZmxlZXR3cmlnaHQtc2FuZGJveDAgFw03NTAxMDEwMDAwMDBa\nGA80MDk2MDEwMTAwMDAwMFowHjEcMBoGA1UEAwwTZmxlZXR3cmlnaHQtc2FuZGJv\neDB2MBAGByqGSM49AgEGBSuBBAAiA2IABJXsdgDXjr2XyJA5K3H8cc430xbt+z5M\nGNxkrPxkUhXMIVTTe4WT4JjT7HFl7ENXNb+vlteM+/ODWYenCptBu+a6ESngoAmK\nKsrFjr7LoNze8gJHQizA4h7JcoH0aXlqhKNjMGEwHwYDVR0jBBgwFoAUzmFKAvE6\nP7thB97ECT+ZSTGuqc4wDgYDVR0PAQH/BAQDAgIEMB0GA1UdDgQWBBTOYUoC8To/\nu2EH3sQJP5lJMa6pzjAPBgNVHRMBAf8EBTADAQH/MAoGCCqGSM49BAMDA2cAMGQC\nMCAc43AaNVzBYRi6OXxpbJcpGnBwHZycb3nhNE1KuH6Epfa/XhoWBUacpEnzaSJY\n2wIwJoi5FPcH2hD1/L/K29g1qAcfD0vqhbLVfosQoWgxj5nRXgh8uH1YPgZlmRRa\n//pM\n-----END CERTIFICATE-----\n","domain":"cls-y7qv8510.ccs.tencent-cloud.com","node_count":2}},"children":{"ready":1}}', '1.34.5', '2027-01-02 18:16:35.933361+00', '{"slots":[{"marker":"879c4e04fd","cloud_id":"cls-y7qv8510","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T18:16:35.214027095Z","absence":null,"applied":{"endpoint.public":true,"endpoint.security_group_id":"sg-abcd1234","network.pod_cidrs":["172.24.0.0/16"],"network.vpc_id":"vpc-abcd1234","tags":{"cost-center":"cc-4821"},"tier":"L20","version":"1.34"},"doubts":{},"owned":{"tags":[["cost-center"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,2],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, 'tencent/cls-y7qv8510'),
	('01a2d79e-29d4-7228-966a-7b966f1db2ab', 'Rollout', 'shop', '', '', 'spring', '01a2d79e-2339-7693-bfd2-c35af3351630', 1, '{"kind":"Rollout","name":"spring","labels":{},"spec":{"selector":"env=staging","version":"1.35","waves":[{"max_parallel":2}]},"id":"01a2d79e-29d4-7228-966a-7b966f1db2ab","project":"shop","generation":1,"created_at":"2027-01-02T18:16:36.564440381Z","updated_at":"2027-01-02T18:16:36.564440381Z"}', NULL, 1, 'instance-admin', false, false, NULL, 4, '{}', NULL, NULL, NULL, 'done', false, '{"observed_generation":1,"started_by":"instance-admin","wave":1,"clusters":[{"name":"shop-beijing","state":"upgraded","wave":1,"from":"1.34","steps":["1.35"]},{"name":"shop-frankfurt","state":"upgraded","wave":1,"from":"1.34.5","steps":["1.35.3"]}]}', NULL, NULL, NULL, false, NULL),
	('01a2d79e-240f-76d5-b72c-85990ab887f2', 'Cluster', 'shop', '', '', 'shop-beijing', '01a2d79e-2391-7163-a839-e0e2b674c913', 1, '{"kind":"Cluster","name":"shop-beijing","labels":{"env":"staging","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"huawei","network":{"mode":"overlay_l2","subnet_ids":["00e41db7-e56b-4946-bf91-27bb9effd664"],"vpc_id":"3305eb40-2707-4940-921c-9f335f84a2ca"},"region":"cn-north-4","tags":{"cost-center":"cc-4821"},"tier":"cce.s1.small","version":"1.35"},"id":"01a2d79e-240f-76d5-b72c-85990ab887f2","project":"shop","generation":2,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:36.990517672Z"}', NULL, 2, 'instance-admin', false, false, NULL, 2, '{env,env=staging,team,team=shop}', 'huawei', 'huawei', 'cn-north-4', 'ready', false, '{"observed_generation":2,"cloud_id":"695e0878-dbe6-4627-a2b3-b1d3e478bb57","cloud_name":"shop-beijing","observed":{"state":"Available","version":"1.35","private_endpoint":"https://10.0.0.2:5443","chosen":{"cce.authentication_mode":"rbac","cce.billing.mode":"on_demand","cce.enterprise_project_id":"0","cce.master_type":"VirtualMachine","hibernated":false,"network.pod_cidrs":["172.16.0.0/16"],"network.proxy_mode":"iptables","network.security_group_id":"8f8a00e4-96d8-481b-80ba-9b3fb744c50e","network.service_cidr":"10.247.0.0/16"},"outputs":{"category":"CCE","platform_version":"cce.4.0"}},"children":{"ready":6}}', '1.35', '2027-01-02 18:16:37.81372+00', '{"slots":[{"marker":"150e2256cc","cloud_id":"695e0878-dbe6-4627-a2b3-b1d3e478bb57","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T18:16:35.19573364Z","absence":null,"applied":{"network.mode":"overlay_l2","network.subnet_ids":["00e41db7-e56b-4946-bf91-27bb9effd664"],"network.vpc_id":"3305eb40-2707-4940-921c-9f335f84a2ca","tags":{"cost-center":"cc-4821"},"tier":"cce.s1.small","version":"1.35"},"doubts":{},"owned":{"tags":[["cost-center"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[2,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, 'huawei/695e0878-dbe6-4627-a2b3-b1d3e478bb57');
INSERT INTO public.revisions VALUES
	('01a2d79e-241a-721c-ab8e-69da691de94d', 1, 'instance-admin', '{"kind":"NodePool","name":"workers","cluster":"shop-beijing","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"machine":{"data_disks":[{"size_gib":100,"type":"SSD"}],"login":{"key_pair":"ops"},"os":"Huawei Cloud EulerOS 2.0","system_disk":{"size_gib":40,"type":"SSD"},"type":"c6.large.2"},"node_labels":{"role":"web"},"size":2,"zones":["cn-north-4a"]},"id":"01a2d79e-241a-721c-ab8e-69da691de94d","project":"shop","generation":1,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:35.086852238Z"}'),
	('01a2d79e-240f-76d5-b72c-85990ab887f2', 1, 'instance-admin', '{"kind":"Cluster","name":"shop-beijing","labels":{"env":"staging","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"huawei","network":{"mode":"overlay_l2","subnet_ids":["00e41db7-e56b-4946-bf91-27bb9effd664"],"vpc_id":"3305eb40-2707-4940-921c-9f335f84a2ca"},"region":"cn-north-4","tags":{"cost-center":"cc-4821"},"tier":"cce.s1.small","version":"1.34"},"id":"01a2d79e-240f-76d5-b72c-85990ab887f2","project":"shop","generation":1,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:35.086852238Z"}'),
	('01a2d79e-2412-7664-aff9-23aeb7d56ac6', 1, 'instance-admin', '{"kind":"Cluster","name":"shop-frankfurt","labels":{"env":"staging","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"ionos","endpoint":{"allowed_cidrs":["203.0.113.0/24"]},"region":"de/fra","version":"1.34"},"id":"01a2d79e-2412-7664-aff9-23aeb7d56ac6","project":"shop","generation":1,"created_at":"2027-01-02T18:16:35.086852238Z","updated_at":"2027-01-02T18:16:35.086852238Z"}');
INSERT INTO public.tokens VALUES
	('\xd13d927194dda769ecbb7ccab7e973b10d5ddcac62ab7a43dfe6b441953d5a2e', '01a2d79e-2339-7693-bfd2-c35af3351630', 'shop', 'editor', 'editor', '2027-01-02 18:16:36.344319+00', NULL),
	('\x2f8fda80c5b0ba01b284db10d33f4f4b4395db0654e06adcc5d4ff4f62b7c551', '01a2d79e-2339-7693-bfd2-c35af3351630', 'shop', 'yearly', 'viewer', '2027-01-02 18:16:36.52339+00', '2028-01-02 18:16:36.52339+00');
INSERT INTO public.work VALUES
	('01a2d79e-2416-72a3-81ab-065d9a4d0c27', '01a2d79e-2352-71ce-8b25-6d81b59f01e3', '2027-01-02 18:17:35.90117+00', false, 1, NULL, '-infinity', '2027-01-02 18:16:35.901367+00', '2027-01-02 18:16:35.126902+00'),
	('01a2d79e-2413-7075-a0db-6367a8fc5734', '01a2d79e-237b-7187-af19-52e4a66a79ee', '2027-01-02 18:17:35.941078+00', false, 1, NULL, '-infinity', '2027-01-02 18:16:35.94125+00', '2027-01-02 18:16:35.13742+00'),
	('01a2d79e-2412-7664-aff9-23aeb7d56ac6', '01a2d79e-23b2-764c-88cd-6b68a9740fcb', '2027-01-02 18:17:37.289433+00', false, 2, NULL, '-infinity', '2027-01-02 18:16:37.289864+00', '2027-01-02 18:16:37.034471+00'),
	('01a2d79e-2412-7664-aff9-23ad54c88a24', '01a2d79e-23a6-705a-b2ca-3298d3d1b58e', '2027-01-02 18:17:35.514799+00', false, 1, NULL, '-infinity', '2027-01-02 18:16:35.515027+00', '2027-01-02 18:16:35.135197+00'),
	('01a2d79e-240f-76d5-b72c-85990ab887f2', '01a2d79e-2391-7163-a839-e0e2b674c913', '2027-01-02 18:17:37.819963+00', false, 3, NULL, '-infinity', '2027-01-02 18:16:37.82015+00', '2027-01-02 18:16:37.009215+00');
SELECT pg_catalog.setval('public.event_inbox_position_seq', 96, true);
SELECT pg_catalog.setval('public.events_id_seq', 96, true);
ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.budgets
    ADD CONSTRAINT budgets_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.event_inbox
    ADD CONSTRAINT event_inbox_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.resources
    ADD CONSTRAINT one_per_name UNIQUE (kind, project, cluster, namespace, name);
ALTER TABLE ONLY public.receipts
    ADD CONSTRAINT one_receipt PRIMARY KEY (id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT one_token_per_name UNIQUE (project, name);
ALTER TABLE ONLY public.resources
    ADD CONSTRAINT resources_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT revisions_pkey PRIMARY KEY (resource_id, generation);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.work
    ADD CONSTRAINT work_pkey PRIMARY KEY (cluster_id);
CREATE INDEX events_project_cluster_id_idx ON public.events USING btree (project, (
CASE
    WHEN (kind = 'Cluster'::text) THEN name
    ELSE cluster
END), id);
CREATE INDEX events_project_id_idx ON public.events USING btree (project, id);
CREATE INDEX events_project_kind_id_idx ON public.events USING btree (project, kind, id) WHERE (kind <> ALL (ARRAY['Cluster'::text, 'NodePool'::text]));
CREATE INDEX events_project_name_id_idx ON public.events USING btree (project, name, id);
CREATE INDEX events_project_type_id_idx ON public.events USING btree (project, type, id) WHERE (type <> ALL (ARRAY['created'::text, 'updated'::text, 'phase_changed'::text, 'cloud_write'::text]));
CREATE UNIQUE INDEX one_manager ON public.resources USING btree (claim) WHERE (claim IS NOT NULL);
CREATE INDEX receipts_created_at_idx ON public.receipts USING btree (created_at);
CREATE INDEX resources_labels_idx ON public.resources USING gin (labels) WITH (gin_pending_list_limit='64');
CREATE INDEX resources_parent_id_idx ON public.resources USING btree (parent_id);
CREATE INDEX work_account_id_urgent_due_at_idx ON public.work USING btree (account_id, urgent, due_at);
ALTER TABLE ONLY public.resources
    ADD CONSTRAINT resources_parent_id_fkey FOREIGN KEY (parent_id) REFERENCES public.resources(id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.resources(id) ON DELETE CASCADE;
