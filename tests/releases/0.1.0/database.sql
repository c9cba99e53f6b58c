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
CREATE FUNCTION public.commit_changes(changes public.resource_change[], events public.new_event[], receipt_id uuid, receipt bytea, impatient boolean) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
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
CREATE FUNCTION public.commit_intent(unit uuid, held uuid, unit_stamp bigint, resource uuid, resource_stamp bigint, new_memory text) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.number_events() RETURNS void
    LANGUAGE plpgsql
    SET jit TO 'off'
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('fleetwright.events'));
    WITH arrived AS (DELETE FROM event_inbox RETURNING *)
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
SET default_tablespace = '';
SET default_table_access_method = heap;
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
    document json NOT NULL,
    secrets bytea,
    generation bigint NOT NULL,
    deleting boolean DEFAULT false NOT NULL,
    cascading boolean DEFAULT false NOT NULL,
    request json,
    stamp bigint DEFAULT 1 NOT NULL,
    labels text[] NOT NULL,
    provider text,
    account text,
    region text,
    phase text NOT NULL,
    reconciling boolean NOT NULL,
    report json NOT NULL,
    observed_at timestamp with time zone,
    memory json,
    engaged boolean DEFAULT false NOT NULL,
    claim text
)
WITH (fillfactor='80', toast_tuple_target='8160');
CREATE TABLE public.revisions (
    resource_id uuid NOT NULL,
    generation bigint NOT NULL,
    author text NOT NULL,
    document json NOT NULL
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
INSERT INTO public._sqlx_migrations VALUES
	(1, 'tables', '2027-01-02 17:54:05.806026+00', true, '\x396ce95b7ef2f3ce0f563bde8f0da9f868c38eb64871d379b20e0461e39a697465bd2326f40ebe2d07432973279c5457', 142517109),
	(2, 'functions', '2027-01-02 17:54:05.806026+00', true, '\x4aa00044a603633d8ac8a61e7ae3e642e0b838fe6869c9cd1835bb3e985ab84cfad99723070bb9a0fcdf6feeb47b9ff2', 58114052);
INSERT INTO public.budgets VALUES
	('a8f7c6af968bd1d3ddadcc9b46fbd632f815945934431ec676432631c804f131', '2027-01-02 17:54:13.46606+00', '2027-01-02 17:54:12.359126+00', 0, 1, '-infinity', '-infinity', 0, NULL, '-infinity'),
	('5c02e008f87c7709cb7680a5400e0021cef906b168641236eb602cc9a5427c2a', '2027-01-02 17:54:54.125448+00', '2027-01-02 17:54:53.395349+00', 0, 1, '-infinity', '-infinity', 0, NULL, '-infinity'),
	('5578393ad7a8582d9ba7bbb8333c4f5bfc35b6f742a28bbf44fedb2eb71d54f5', '2027-01-02 17:54:31.563112+00', '2027-01-02 17:54:18.638262+00', 0, 1, '-infinity', '-infinity', 0, NULL, '-infinity'),
	('06ed8d5427d861850522ca8e3a68095762891b95337a0ab9090657ca788b26f3', '2027-01-02 17:54:19.236977+00', '2027-01-02 17:54:12.500757+00', 0, 1, '-infinity', '-infinity', 0, NULL, '-infinity'),
	('73142e4de72c5bdd1938e2fdd1c89ada31237de491033e0d41ed2acdc4d66f77', '2027-01-02 17:54:51.377155+00', '2027-01-02 17:54:51.029258+00', 0, 1, '-infinity', '-infinity', 0, NULL, '-infinity');
INSERT INTO public.event_floor VALUES
	(0);
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES
	(1, '2027-01-02 17:54:09.18794+00', 'shop', 'created', 'Project', NULL, NULL, 'shop', 1, 'instance-admin', 'created', NULL),
	(2, '2027-01-02 17:54:09.357462+00', 'shop', 'created', 'Account', NULL, NULL, 'alibaba', 1, 'instance-admin', 'created', NULL),
	(3, '2027-01-02 17:54:09.579393+00', 'shop', 'created', 'Account', NULL, NULL, 'tencent', 1, 'instance-admin', 'created', NULL),
	(4, '2027-01-02 17:54:09.724321+00', 'shop', 'created', 'Account', NULL, NULL, 'huawei', 1, 'instance-admin', 'created', NULL),
	(5, '2027-01-02 17:54:09.894318+00', 'shop', 'created', 'Account', NULL, NULL, 'otc', 1, 'instance-admin', 'created', NULL),
	(6, '2027-01-02 17:54:10.093254+00', 'shop', 'created', 'Account', NULL, NULL, 'ionos', 1, 'instance-admin', 'created', NULL),
	(7, '2027-01-02 17:54:10.880843+00', 'shop', 'created', 'Cluster', NULL, NULL, 'shop-hangzhou', 1, 'instance-admin', 'created', NULL),
	(8, '2027-01-02 17:54:10.880848+00', 'shop', 'created', 'Cluster', NULL, NULL, 'shop-guangzhou', 1, 'instance-admin', 'created', NULL),
	(9, '2027-01-02 17:54:10.88085+00', 'shop', 'created', 'Cluster', NULL, NULL, 'shop-beijing', 1, 'instance-admin', 'created', NULL),
	(10, '2027-01-02 17:54:10.880851+00', 'shop', 'created', 'Cluster', NULL, NULL, 'shop-biere', 1, 'instance-admin', 'created', NULL),
	(11, '2027-01-02 17:54:10.880852+00', 'shop', 'created', 'Cluster', NULL, NULL, 'shop-frankfurt', 1, 'instance-admin', 'created', NULL),
	(12, '2027-01-02 17:54:10.880854+00', 'shop', 'created', 'NodePool', 'shop-hangzhou', NULL, 'workers', 1, 'instance-admin', 'created', NULL),
	(13, '2027-01-02 17:54:10.88086+00', 'shop', 'created', 'NodePool', 'shop-guangzhou', NULL, 'workers', 1, 'instance-admin', 'created', NULL),
	(14, '2027-01-02 17:54:10.880861+00', 'shop', 'created', 'NodePool', 'shop-beijing', NULL, 'workers', 1, 'instance-admin', 'created', NULL),
	(15, '2027-01-02 17:54:10.880863+00', 'shop', 'created', 'NodePool', 'shop-biere', NULL, 'workers', 1, 'instance-admin', 'created', NULL),
	(16, '2027-01-02 17:54:10.880864+00', 'shop', 'created', 'NodePool', 'shop-frankfurt', NULL, 'workers', 1, 'instance-admin', 'created', NULL),
	(17, '2027-01-02 17:54:10.880865+00', 'shop', 'created', 'Node', 'shop-beijing', NULL, 'single', 1, 'instance-admin', 'created', NULL),
	(18, '2027-01-02 17:54:10.880866+00', 'shop', 'created', 'Addon', 'shop-beijing', NULL, 'metrics-server', 1, 'instance-admin', 'created', NULL),
	(19, '2027-01-02 17:54:10.880868+00', 'shop', 'created', 'Namespace', 'shop-beijing', NULL, 'web', 1, 'instance-admin', 'created', NULL),
	(20, '2027-01-02 17:54:10.880869+00', 'shop', 'created', 'VolumeClaim', 'shop-beijing', 'web', 'data', 1, 'instance-admin', 'created', NULL),
	(21, '2027-01-02 17:54:10.88087+00', 'shop', 'created', 'Application', 'shop-beijing', 'web', 'front', 1, 'instance-admin', 'created', NULL),
	(22, '2027-01-02 17:54:11.776023+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-beijing', 1, 'fleetwright', 'CreateCluster', '45ef9537-74c5-4b89-9747-ee84bf5e7605'),
	(23, '2027-01-02 17:54:11.776034+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-beijing', 1, 'fleetwright', 'creating: the cloud accepted CreateCluster', NULL),
	(24, '2027-01-02 17:54:11.779988+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-biere', 1, 'fleetwright', 'CreateCluster', '1ccbbfc5-d55c-4693-b8e7-b3a201f9fb74'),
	(25, '2027-01-02 17:54:11.779996+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-biere', 1, 'fleetwright', 'creating: the cloud accepted CreateCluster', NULL),
	(26, '2027-01-02 17:54:11.781148+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-frankfurt', 1, 'fleetwright', 'CreateCluster', NULL),
	(27, '2027-01-02 17:54:11.781156+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-frankfurt', 1, 'fleetwright', 'creating: the cloud accepted CreateCluster', NULL),
	(28, '2027-01-02 17:54:11.791047+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-hangzhou', 1, 'fleetwright', 'CreateCluster', '6e1a1d58-c6bf-4732-8eb8-16624c6687c3'),
	(29, '2027-01-02 17:54:11.791055+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-hangzhou', 1, 'fleetwright', 'creating: the cloud accepted CreateCluster', NULL),
	(30, '2027-01-02 17:54:12.000074+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-guangzhou', 1, 'fleetwright', 'CreateCluster', '25f9c4be-c021-4f49-be19-8de59a3be00b'),
	(31, '2027-01-02 17:54:12.000083+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-guangzhou', 1, 'fleetwright', 'creating: the cloud accepted CreateCluster', NULL),
	(32, '2027-01-02 17:54:12.584031+00', 'shop', 'cloud_write', 'NodePool', 'shop-frankfurt', NULL, 'workers', 1, 'fleetwright', 'CreateNodePool', NULL),
	(33, '2027-01-02 17:54:12.584039+00', 'shop', 'phase_changed', 'NodePool', 'shop-frankfurt', NULL, 'workers', 1, 'fleetwright', 'creating: the cloud accepted CreateNodePool', NULL),
	(34, '2027-01-02 17:54:12.584041+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-frankfurt', 1, 'fleetwright', 'ready', NULL),
	(35, '2027-01-02 17:54:12.687706+00', 'shop', 'cloud_write', 'NodePool', 'shop-biere', NULL, 'workers', 1, 'fleetwright', 'CreateNodePool', '574dc080-9d07-4ee3-9547-175940435902'),
	(36, '2027-01-02 17:54:12.687716+00', 'shop', 'phase_changed', 'NodePool', 'shop-biere', NULL, 'workers', 1, 'fleetwright', 'creating: the cloud accepted CreateNodePool', NULL),
	(37, '2027-01-02 17:54:12.687719+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-biere', 1, 'fleetwright', 'ready', NULL),
	(38, '2027-01-02 17:54:12.832364+00', 'shop', 'cloud_write', 'NodePool', 'shop-hangzhou', NULL, 'workers', 1, 'fleetwright', 'CreateClusterNodePool', '96ee2332-8c91-4b09-ba9d-c6e5a54b7053'),
	(39, '2027-01-02 17:54:12.832372+00', 'shop', 'phase_changed', 'NodePool', 'shop-hangzhou', NULL, 'workers', 1, 'fleetwright', 'creating: the cloud accepted CreateClusterNodePool', NULL),
	(40, '2027-01-02 17:54:12.832374+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-hangzhou', 1, 'fleetwright', 'ready', NULL),
	(41, '2027-01-02 17:54:13.810454+00', 'shop', 'phase_changed', 'NodePool', 'shop-frankfurt', NULL, 'workers', 1, 'fleetwright', 'ready', NULL),
	(42, '2027-01-02 17:54:15.377668+00', 'shop', 'phase_changed', 'NodePool', 'shop-biere', NULL, 'workers', 1, 'fleetwright', 'ready', NULL),
	(43, '2027-01-02 17:54:16.385095+00', 'shop', 'cloud_write', 'NodePool', 'shop-guangzhou', NULL, 'workers', 1, 'fleetwright', 'CreateClusterNodePool', '911dd761-3136-49ff-8333-890460016ae0'),
	(44, '2027-01-02 17:54:16.385103+00', 'shop', 'phase_changed', 'NodePool', 'shop-guangzhou', NULL, 'workers', 1, 'fleetwright', 'creating: the cloud accepted CreateClusterNodePool', NULL),
	(45, '2027-01-02 17:54:20.0544+00', 'shop', 'phase_changed', 'NodePool', 'shop-hangzhou', NULL, 'workers', 1, 'fleetwright', 'ready', NULL),
	(46, '2027-01-02 17:54:20.459179+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-guangzhou', 1, 'fleetwright', 'CreateClusterEndpoint', '026a3f24-7438-4924-9d95-3ed1dbcd6fa5'),
	(47, '2027-01-02 17:54:23.747582+00', 'shop', 'cloud_write', 'NodePool', 'shop-beijing', NULL, 'workers', 1, 'fleetwright', 'CreateNodePool', 'c5094c68-f1d7-4938-8a4e-7c4b550ea966'),
	(48, '2027-01-02 17:54:23.747591+00', 'shop', 'phase_changed', 'NodePool', 'shop-beijing', NULL, 'workers', 1, 'fleetwright', 'creating: the cloud accepted CreateNodePool', NULL),
	(49, '2027-01-02 17:54:23.747594+00', 'shop', 'cloud_write', 'Namespace', 'shop-beijing', NULL, 'web', 1, 'fleetwright', 'CreateNamespace', NULL),
	(50, '2027-01-02 17:54:23.747596+00', 'shop', 'phase_changed', 'Namespace', 'shop-beijing', NULL, 'web', 1, 'fleetwright', 'creating: the cloud accepted CreateNamespace', NULL),
	(51, '2027-01-02 17:54:23.747599+00', 'shop', 'cloud_write', 'VolumeClaim', 'shop-beijing', 'web', 'data', 1, 'fleetwright', 'CreatePersistentVolumeClaim', NULL),
	(52, '2027-01-02 17:54:23.747601+00', 'shop', 'phase_changed', 'VolumeClaim', 'shop-beijing', 'web', 'data', 1, 'fleetwright', 'creating: the cloud accepted CreatePersistentVolumeClaim', NULL),
	(53, '2027-01-02 17:54:23.747603+00', 'shop', 'cloud_write', 'Application', 'shop-beijing', 'web', 'front', 1, 'fleetwright', 'ApplyService', NULL),
	(54, '2027-01-02 17:54:23.747605+00', 'shop', 'phase_changed', 'Application', 'shop-beijing', 'web', 'front', 1, 'fleetwright', 'creating: the cloud accepted ApplyService', NULL),
	(55, '2027-01-02 17:54:23.747607+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-beijing', 1, 'fleetwright', 'ready', NULL),
	(56, '2027-01-02 17:54:23.982753+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-guangzhou', 1, 'fleetwright', 'ready', NULL),
	(57, '2027-01-02 17:54:32.705899+00', 'shop', 'phase_changed', 'NodePool', 'shop-guangzhou', NULL, 'workers', 1, 'fleetwright', 'ready', NULL),
	(58, '2027-01-02 17:54:38.799482+00', 'shop', 'phase_changed', 'NodePool', 'shop-beijing', NULL, 'workers', 1, 'fleetwright', 'ready', NULL),
	(59, '2027-01-02 17:54:38.79949+00', 'shop', 'cloud_write', 'Node', 'shop-beijing', NULL, 'single', 1, 'fleetwright', 'CreateNode', '1602d547-48ca-4ea7-9551-9a3e88ce5caa'),
	(60, '2027-01-02 17:54:38.799493+00', 'shop', 'phase_changed', 'Node', 'shop-beijing', NULL, 'single', 1, 'fleetwright', 'creating: the cloud accepted CreateNode', NULL),
	(61, '2027-01-02 17:54:38.799494+00', 'shop', 'phase_changed', 'Namespace', 'shop-beijing', NULL, 'web', 1, 'fleetwright', 'ready', NULL),
	(62, '2027-01-02 17:54:38.799496+00', 'shop', 'phase_changed', 'VolumeClaim', 'shop-beijing', 'web', 'data', 1, 'fleetwright', 'ready', NULL),
	(63, '2027-01-02 17:54:38.799497+00', 'shop', 'cloud_write', 'Application', 'shop-beijing', 'web', 'front', 1, 'fleetwright', 'ApplySecret', NULL),
	(86, '2027-01-02 17:54:51.426141+00', 'shop', 'phase_changed', 'NodePool', 'shop-frankfurt', NULL, 'workers', 1, 'fleetwright', 'ready', NULL),
	(87, '2027-01-02 17:54:51.82513+00', 'shop', 'rollout_progress', 'Rollout', NULL, NULL, 'spring', 1, 'instance-admin', 'cluster shop-frankfurt: upgraded', NULL),
	(88, '2027-01-02 17:54:51.967072+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-beijing', 2, 'fleetwright', 'CreatePreCheck', '04efe3d6-6ba3-445d-bb23-f4e74a8b4d6c'),
	(64, '2027-01-02 17:54:43.943658+00', 'shop', 'phase_changed', 'Node', 'shop-beijing', NULL, 'single', 1, 'fleetwright', 'ready', NULL),
	(65, '2027-01-02 17:54:43.943666+00', 'shop', 'cloud_write', 'Addon', 'shop-beijing', NULL, 'metrics-server', 1, 'fleetwright', 'CreateAddonInstance', '5f5cd4fd-b928-4267-80d8-661831655365'),
	(66, '2027-01-02 17:54:43.943669+00', 'shop', 'phase_changed', 'Addon', 'shop-beijing', NULL, 'metrics-server', 1, 'fleetwright', 'creating: the cloud accepted CreateAddonInstance', NULL),
	(67, '2027-01-02 17:54:43.943671+00', 'shop', 'cloud_write', 'Application', 'shop-beijing', 'web', 'front', 1, 'fleetwright', 'ApplyDeployment', NULL),
	(74, '2027-01-02 17:54:48.557346+00', 'shop', 'created', 'Token', NULL, NULL, 'yearly', NULL, 'instance-admin', 'role viewer', NULL),
	(75, '2027-01-02 17:54:49.187049+00', 'shop', 'created', 'Rollout', NULL, NULL, 'spring', 1, 'instance-admin', 'created', NULL),
	(89, '2027-01-02 17:54:52.388094+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-beijing', 2, 'fleetwright', 'CreateClusterMasterSnapshot', '804aaa1b-8fd7-4646-865f-7a18383c107c'),
	(90, '2027-01-02 17:54:53.005218+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-beijing', 2, 'fleetwright', 'UpgradeCluster', 'd2ee024b-7133-4116-8061-3987fd8b7611'),
	(93, '2027-01-02 17:54:54.489623+00', 'shop', 'rollout_progress', 'Rollout', NULL, NULL, 'spring', 1, 'instance-admin', 'cluster shop-beijing: upgraded', NULL),
	(94, '2027-01-02 17:54:54.48966+00', 'shop', 'phase_changed', 'Rollout', NULL, NULL, 'spring', 1, 'instance-admin', 'done', NULL),
	(68, '2027-01-02 17:54:46.026329+00', 'shop', 'phase_changed', 'Addon', 'shop-beijing', NULL, 'metrics-server', 1, 'fleetwright', 'ready', NULL),
	(69, '2027-01-02 17:54:47.049415+00', 'shop', 'phase_changed', 'Application', 'shop-beijing', 'web', 'front', 1, 'fleetwright', 'ready', NULL),
	(76, '2027-01-02 17:54:49.524298+00', 'shop', 'rollout_progress', 'Rollout', NULL, NULL, 'spring', 1, 'instance-admin', 'cluster shop-beijing: upgrading', NULL),
	(77, '2027-01-02 17:54:49.524308+00', 'shop', 'rollout_progress', 'Rollout', NULL, NULL, 'spring', 1, 'instance-admin', 'cluster shop-frankfurt: upgrading', NULL),
	(78, '2027-01-02 17:54:49.52431+00', 'shop', 'rollout_progress', 'Rollout', NULL, NULL, 'spring', 1, 'instance-admin', 'wave 1 of 1 is upgrading', NULL),
	(79, '2027-01-02 17:54:49.918277+00', 'shop', 'updated', 'Cluster', NULL, NULL, 'shop-beijing', 2, 'instance-admin', 'changed version', NULL),
	(80, '2027-01-02 17:54:49.996592+00', 'shop', 'updated', 'Cluster', NULL, NULL, 'shop-frankfurt', 2, 'instance-admin', 'changed version', NULL),
	(91, '2027-01-02 17:54:53.449923+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-beijing', 2, 'fleetwright', 'CreatePostCheck', '32f8675d-f418-4518-b949-d7a39205b038'),
	(92, '2027-01-02 17:54:54.238568+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-beijing', 2, 'fleetwright', 'ready', NULL),
	(70, '2027-01-02 17:54:47.328108+00', 'shop', 'created', 'Token', NULL, NULL, 'editor', NULL, 'instance-admin', 'role editor', NULL),
	(71, '2027-01-02 17:54:47.513042+00', 'shop', 'updated', 'NodePool', 'shop-beijing', NULL, 'workers', 2, 'editor', 'changed size', NULL),
	(72, '2027-01-02 17:54:47.875376+00', 'shop', 'cloud_write', 'NodePool', 'shop-beijing', NULL, 'workers', 2, 'fleetwright', 'UpdateNodePool', 'c52fc886-a24b-400a-96c8-cfe14349dbd1'),
	(73, '2027-01-02 17:54:48.199976+00', 'shop', 'phase_changed', 'NodePool', 'shop-beijing', NULL, 'workers', 2, 'fleetwright', 'ready', NULL),
	(81, '2027-01-02 17:54:50.462535+00', 'shop', 'phase_changed', 'NodePool', 'shop-frankfurt', NULL, 'workers', 1, 'fleetwright', 'updating: waiting for its turn after cluster shop-frankfurt', NULL),
	(82, '2027-01-02 17:54:50.462542+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-frankfurt', 2, 'fleetwright', 'UpdateCluster', NULL),
	(83, '2027-01-02 17:54:51.17261+00', 'shop', 'cloud_write', 'NodePool', 'shop-frankfurt', NULL, 'workers', 1, 'fleetwright', 'UpdateNodePool', NULL),
	(84, '2027-01-02 17:54:51.172617+00', 'shop', 'phase_changed', 'Cluster', NULL, NULL, 'shop-frankfurt', 2, 'fleetwright', 'ready', NULL),
	(85, '2027-01-02 17:54:51.255642+00', 'shop', 'cloud_write', 'Cluster', NULL, NULL, 'shop-beijing', 2, 'fleetwright', 'CreateUpgradeWorkFlow', '48a43347-b562-48e0-9d9a-ea70d3787244');
INSERT INTO public.resources VALUES
	('01a2d789-9ae0-7050-bbaa-db85f9c809a1', 'Account', 'shop', '', '', 'alibaba', '01a2d789-9a6b-77e1-9227-f87ed32ae5e9', 1, '{"kind":"Account","name":"alibaba","labels":{},"spec":{"endpoint":"http://127.0.0.1:44445","provider":"alibaba","rate_limit":{"reads_per_second":100000,"writes_per_second":100000}},"id":"01a2d789-9ae0-7050-bbaa-db85f9c809a1","project":"shop","generation":1,"created_at":"2027-01-02T17:54:09.248300062Z","updated_at":"2027-01-02T17:54:09.248300062Z"}', '\x630dcd2910621f73a4b3e62d73a6fec3b89f9897f9ee71eeaf7c15c736887ea6c8657b8af8e056e4eb3b39809f41a6a5d67953695274af1417f06d1855732daaed9a3e6eb975cca3436f4e2baefd7ac148ca424213af713248ff7bb0fca95d8079c753b1f8c582dc105481e6bf89d51545cc2c575fae8b2af4a35e2e61050984547c1dd41da1b54e0996ac396c5031ff341afedfb57938fc51dde19188658df62c12bedc1babad504049393a6b8e10b9c05e029ad498cad755e37b5b98fad88b2c2f100e4d3e736cfba417917aa44b01f978fef9fb25', 1, false, false, NULL, 1, '{}', 'alibaba', NULL, NULL, 'ready', false, '{"observed_generation":1}', NULL, NULL, false, NULL),
	('01a2d789-9bb9-720f-8a0e-5a4de8c8dd19', 'Account', 'shop', '', '', 'tencent', '01a2d789-9a6b-77e1-9227-f87ed32ae5e9', 1, '{"kind":"Account","name":"tencent","labels":{},"spec":{"endpoint":"http://127.0.0.1:46199","provider":"tencent","rate_limit":{"reads_per_second":100000,"writes_per_second":100000}},"id":"01a2d789-9bb9-720f-8a0e-5a4de8c8dd19","project":"shop","generation":1,"created_at":"2027-01-02T17:54:09.465564171Z","updated_at":"2027-01-02T17:54:09.465564171Z"}', '\x630dcd29c53b7629c1bd62f3122a6486267934c8a2cd3e833a78fdd8f612779ebfd553dfdbba0b83ae590b54d2d57afd6c8f69e8e0a0e4ac42346e962071328287e68adf6c4669ca9944ef26aedb1dc2464b4351cf3da69f049f045ebcd380e9820fc27998cf6e8ee989c89924d1f87fc655deceeb57faeddc4a59b8bbbea7e1a4ecb39badc54445aa0d6be146633ff7e21af288e1df1b10269deb74cb3654a7bcc36cb4c060bce85c81f9e43ae65b702b021502b673e8ce04c3b12f8ffc41daa70c92111df00af5a894c609d93956f918d70e7ab0a0bc2c5a504a1d8156a54b18c5f58a', 1, false, false, NULL, 1, '{}', 'tencent', NULL, NULL, 'ready', false, '{"observed_generation":1}', NULL, NULL, false, NULL),
	('01a2d789-9c78-757d-859e-2dcc4f4710ff', 'Account', 'shop', '', '', 'huawei', '01a2d789-9a6b-77e1-9227-f87ed32ae5e9', 1, '{"kind":"Account","name":"huawei","labels":{},"spec":{"endpoint":"http://127.0.0.1:46725","project_ids":{"ap-southeast-1":"c35f9f00f79842e486ef9ecf15ce375b","ap-southeast-3":"be0a3174ce5f9d7bf2e6ef6cfa674d80","cn-east-3":"18b88aaf249dbe22cf9017d4b7528a60","cn-north-4":"cab2add11c89461040c6d3a29fdef357","cn-south-1":"1879d5391c7184286977cb9a0919802b","eu-west-101":"1fa566e1e18b31efb897a35608c68364"},"provider":"huawei","rate_limit":{"reads_per_second":100000,"writes_per_second":100000}},"id":"01a2d789-9c78-757d-859e-2dcc4f4710ff","project":"shop","generation":1,"created_at":"2027-01-02T17:54:09.656692662Z","updated_at":"2027-01-02T17:54:09.656692662Z"}', '\x630dcd29753af0545746d600805f384a8cda6e76fdc1f30398bf0630169bb56050ead0acf1dc562f3a05d5fc258cc88dcf16bb36c42a7f72d264c8942997e3bc48ba3ef2abaa40333ca557f9ab09631c88bcd70e06cb1750ef8be34a0360c155891f0abb8275543aab7f5c5535e51b15c42f88d700b868d0946b34e1b8eb42fd3a5e773520cc359bc9d2f12057d62910a1d06eba53bfa446fda8616b189201b68c9a32249db606def84e0d2f6fd95189fb36b38285a8f1490d301986ae5d8ac76f4fd8bdcc5ec212557c7f2030aa5a6928641ce17211c48cefb8f7e8', 1, false, false, NULL, 1, '{}', 'huawei', NULL, NULL, 'ready', false, '{"observed_generation":1}', NULL, NULL, false, NULL),
	('01a2d789-9d17-7365-b1e8-dd71c8f3fb9f', 'Account', 'shop', '', '', 'otc', '01a2d789-9a6b-77e1-9227-f87ed32ae5e9', 1, '{"kind":"Account","name":"otc","labels":{},"spec":{"endpoint":"http://127.0.0.1:40163","project_ids":{"eu-ch2":"26a1980ae1a6df62396432db96e34764","eu-de":"1cb3d683645d5962be8ec4663e004415","eu-nl":"2a827fb37952630ace2a4de62b0e171f"},"provider":"otc","rate_limit":{"reads_per_second":100000,"writes_per_second":100000}},"id":"01a2d789-9d17-7365-b1e8-dd71c8f3fb9f","project":"shop","generation":1,"created_at":"2027-01-02T17:54:09.814833257Z","updated_at":"2027-01-02T17:54:09.814833257Z"}', '\x630dcd296922d8222b683617943dffc21a222619387f7861910afd9189792250c6a2e3f026cdde64ab45e03b72967561bfc78f2a19c95faa2712b39b2e4221d9781956495435a11750d6c20b0b1faa297a0b2d09e32bd3e1baffa9434c898891a39bb215acd0bc3989fb25f2ab0def6ab4daf6871183821d60adc9d8fdda86fa6397127a4b24c82d32fc9e91ca14f7909385c7d0694370cc133c87112b2069bb5c8a1de9eab3cbc41eb62c0abf65e62424bf447fa8982cb98714b68f50c3112b5dac6db9e2c4cdb3fb3837ec8f36184dc0f5a1baf000d7d00413cc11', 1, false, false, NULL, 1, '{}', 'otc', NULL, NULL, 'ready', false, '{"observed_generation":1}', NULL, NULL, false, NULL),
	('01a2d789-9db3-76a3-a98d-0311d8420d81', 'Account', 'shop', '', '', 'ionos', '01a2d789-9a6b-77e1-9227-f87ed32ae5e9', 1, '{"kind":"Account","name":"ionos","labels":{},"spec":{"endpoint":"http://127.0.0.1:45157","provider":"ionos","rate_limit":{"reads_per_second":100000,"writes_per_second":100000}},"id":"01a2d789-9db3-76a3-a98d-0311d8420d81","project":"shop","generation":1,"created_at":"2027-01-02T17:54:09.971317675Z","updated_at":"2027-01-02T17:54:09.971317675Z"}', '\x630dcd29f7b124aa59bfb9d856ecda99c3b44d461d5a66fe8d1d20a396dfb3051354bbf2aa36a9a4a1e9c0e8b8aaa5ef394a7e67dce1c3dff45a68cb87ed89e2a5f019e822cc386912f048c737f15ab01e279eb64f9df66f27fa4d2f2c64e839d2ec1b388bf9ef16b73570df400044818549ec2046c9fd4233f4bb2e39f412ed0e6f4a222d93ebacc34147adee8cba6ff23c637744aa4e45ed7007ac465542a5b05e8f70c86ff695063a86894dd2cb719a7bcc4475bba13c30cd6b291ed5', 1, false, false, NULL, 1, '{}', 'ionos', NULL, NULL, 'ready', false, '{"observed_generation":1}', NULL, NULL, false, NULL),
	('01a2d789-9a6b-77e1-9227-f87ed32ae5e9', 'Project', 'shop', '', '', 'shop', NULL, 1, '{"kind":"Project","name":"shop","labels":{},"spec":{},"id":"01a2d789-9a6b-77e1-9227-f87ed32ae5e9","project":"shop","generation":1,"created_at":"2027-01-02T17:54:09.130806646Z","updated_at":"2027-01-02T17:54:09.130806646Z"}', NULL, 1, false, false, NULL, 2, '{}', NULL, NULL, NULL, 'ready', false, '{"observed_generation":1}', NULL, NULL, false, NULL),
	('01a2d789-a10e-76e7-a449-ff68dc73283d', 'Addon', 'shop', 'shop-beijing', '', 'metrics-server', '01a2d789-a082-70e5-a069-4bde472d1b14', 1, '{"kind":"Addon","name":"metrics-server","cluster":"shop-beijing","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{},"id":"01a2d789-a10e-76e7-a449-ff68dc73283d","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}', '\x630dcd29ab18f3421752b9cbdd7225d440a048b4e1e4aba03b68243c929be4869f56e24aec75400a3914d3d301ea6c7e0e44fdd2d5def9ecb3e25b53c6fba931dc534956789826e412354292ded6583664455d247438646ac21e156f7aa9596d15fe347a6fe1f184dffcbb718c30bb82d4e76319dc535ccb6c96226239c36dad980c427e7b4c4760e8dd7b087ab2dbbe8d1ebe9bdbb5c0a7', 1, false, false, NULL, 1, '{}', 'huawei', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"20f005fa-bd5d-4f9a-ad08-803dd1259131","cloud_name":"metrics-server","observed":{"state":"running","version":"1.3.104","chosen":{"template":"metrics-server"},"outputs":{"description":"Resource metrics"}}}', '2027-01-02 17:54:50.471874+00', '{"slots":[{"marker":"64641fbdd5","cloud_id":"20f005fa-bd5d-4f9a-ad08-803dd1259131","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T17:54:42.537074679Z","absence":null,"applied":{"secret_values":"bc0def4a5684ad288eea80e113867ba4"},"doubts":{},"owned":{"secret_values":[["custom","key"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d789-a082-70e5-a069-4bde472d1b14/Addon/metrics-server'),
	('01a2d789-a084-75d2-98f6-1b1456761c1f', 'Cluster', 'shop', '', '', 'shop-biere', '01a2d789-9d17-7365-b1e8-dd71c8f3fb9f', 1, '{"kind":"Cluster","name":"shop-biere","labels":{"env":"prod","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"otc","network":{"mode":"overlay_l2","subnet_ids":["a7d2e3b1-64f8-4a95-b0c3-7e1d5f28c946"],"vpc_id":"5f1c7a52-90be-4c0e-8d5e-2b6f3a9c41d7"},"region":"eu-de","tier":"cce.s2.small","version":"1.34"},"id":"01a2d789-a084-75d2-98f6-1b1456761c1f","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}', NULL, 1, false, false, NULL, 1, '{env,env=prod,team,team=shop}', 'otc', 'otc', 'eu-de', 'ready', false, '{"observed_generation":1,"cloud_id":"0a61d9fc-9576-43d8-9ebf-904d2d97e2f4","cloud_name":"shop-biere","observed":{"state":"Available","version":"1.34","private_endpoint":"https://10.0.0.2:5443","chosen":{"cce.authentication_mode":"rbac","cce.billing.mode":"on_demand","cce.enterprise_project_id":"0","cce.master_type":"VirtualMachine","hibernated":false,"network.pod_cidrs":["172.16.0.0/16"],"network.proxy_mode":"iptables","network.security_group_id":"70389970-30d0-4b06-bc07-6070d9cf5369","network.service_cidr":"10.247.0.0/16"},"outputs":{"category":"CCE","platform_version":"cce.4.0"}},"children":{"ready":1}}', '2027-01-02 17:54:12.9783+00', '{"slots":[{"marker":"8dd17a555d","cloud_id":"0a61d9fc-9576-43d8-9ebf-904d2d97e2f4","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T17:54:11.527989593Z","absence":null,"applied":{"network.mode":"overlay_l2","network.subnet_ids":["a7d2e3b1-64f8-4a95-b0c3-7e1d5f28c946"],"network.vpc_id":"5f1c7a52-90be-4c0e-8d5e-2b6f3a9c41d7","tier":"cce.s2.small","version":"1.34"},"doubts":{},"owned":{},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,2],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, 'otc/0a61d9fc-9576-43d8-9ebf-904d2d97e2f4'),
	('01a2d789-a11b-70b1-8c1e-73498603b230', 'VolumeClaim', 'shop', 'shop-beijing', 'web', 'data', '01a2d789-a082-70e5-a069-4bde472d1b14', 1, '{"kind":"VolumeClaim","name":"data","cluster":"shop-beijing","namespace":"web","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"size_gib":10},"id":"01a2d789-a11b-70b1-8c1e-73498603b230","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}', NULL, 1, false, false, NULL, 1, '{}', 'huawei', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"web/data","cloud_name":"web/data","observed":{"state":"Bound","chosen":{"access_modes":["ReadWriteOnce"],"storage_class":"standard"},"outputs":{"capacity_gib":10,"created_at":"2027-01-02T17:54:17Z","uid":"cb7be085-1063-4ff1-97d0-cbb8a4b6f392","volume":"pvc-cb7be085-1063-4ff1-97d0-cbb8a4b6f392"}}}', '2027-01-02 17:54:50.657753+00', '{"slots":[{"marker":"59f1071dfc","cloud_id":"web/data","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T17:54:17.914977891Z","absence":null,"applied":{"size_gib":10},"doubts":{},"owned":{},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d789-a082-70e5-a069-4bde472d1b14/VolumeClaim/web/data'),
	('01a2d789-a0b8-751b-876c-1dfa9694df7a', 'NodePool', 'shop', 'shop-biere', '', 'workers', '01a2d789-a084-75d2-98f6-1b1456761c1f', 1, '{"kind":"NodePool","name":"workers","cluster":"shop-biere","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"machine":{"data_disks":[{"size_gib":100,"type":"SSD"}],"login":{"key_pair":"ops"},"os":"HCE OS 2.0","system_disk":{"size_gib":40,"type":"SSD"},"type":"s3.large.2"},"node_labels":{"role":"web"},"size":2,"zones":["eu-de-01"]},"id":"01a2d789-a0b8-751b-876c-1dfa9694df7a","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}', NULL, 1, false, false, NULL, 1, '{}', 'otc', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"3e8cadc0-e841-4b84-ad6d-de305657b1d0","cloud_name":"workers","observed":{"version":"1.34","size":2,"ready_nodes":2,"chosen":{"cce.server_type":"vm","cce.storage":{"groups":[{"managed":true,"name":"vgpaas","selectors":["cceUse"],"spaces":[{"name":"runtime","percent":90},{"name":"kubernetes","percent":10}]}],"selectors":[{"count":1,"disk_type":"SSD","name":"cceUse","size_gib":100,"source":"evs"}]},"machine.billing.mode":"on_demand","machine.max_pods":110,"machine.runtime":"containerd","subnet_ids":["a7d2e3b1-64f8-4a95-b0c3-7e1d5f28c946"]},"outputs":{"current_nodes":2}}}', '2027-01-02 17:54:13.373556+00', '{"slots":[{"marker":"2dd7b288c4","cloud_id":"3e8cadc0-e841-4b84-ad6d-de305657b1d0","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T17:54:12.525291392Z","absence":null,"applied":{"machine.data_disks":[{"size_gib":100,"type":"SSD"}],"machine.login.key_pair":"ops","machine.os":"HCE OS 2.0","machine.system_disk":{"size_gib":40,"type":"SSD"},"machine.type":"s3.large.2","node_labels":{"role":"web"},"size":2,"zones":["eu-de-01"]},"doubts":{},"owned":{"node_labels":[["role"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,2],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d789-a084-75d2-98f6-1b1456761c1f/NodePool/3e8cadc0-e841-4b84-ad6d-de305657b1d0'),
	('01a2d789-a0e8-75dd-8508-4b1dee269651', 'NodePool', 'shop', 'shop-hangzhou', '', 'workers', '01a2d789-a0b3-73f4-a92c-9d5de707547d', 1, '{"kind":"NodePool","name":"workers","cluster":"shop-hangzhou","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"machine":{"login":{"key_pair":"ops"},"system_disk":{"size_gib":40,"type":"cloud_essd"},"type":"ecs.g7.xlarge"},"node_labels":{"role":"web"},"size":2,"subnet_ids":["vsw-bp1a2b3c4d5e6f7g8h9i0"]},"id":"01a2d789-a0e8-75dd-8508-4b1dee269651","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}', NULL, 1, false, false, NULL, 1, '{}', 'alibaba', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"npea91e33c5a54b69e7637ad61049e2f3f","cloud_name":"workers","observed":{"state":"active","version":"1.34.5-aliyun.1","size":2,"ready_nodes":2,"outdated_nodes":0,"chosen":{"alibaba.cloud_monitor":false,"alibaba.cpu_policy":"none","alibaba.management":{"enabled":false},"alibaba.multi_zone_policy":"PRIORITY","alibaba.resource_group_id":"rg-default","machine.billing.mode":"on_demand","machine.image_id":"aliyun_3_x64_20G_container_optimized_alibase_20260105.vhd","machine.os":"AliyunLinux3ContainerOptimized","machine.public_ip.bandwidth_mbps":0,"machine.runtime":"containerd","machine.security_group_ids":["sg-m99cpqsy1ld1mdbvm4r7"],"unschedulable":false},"outputs":{"scaling_group_id":"asg-ea91e33c5a54b69e7637","total_nodes":2}}}', '2027-01-02 17:54:18.793382+00', '{"slots":[{"marker":"f02d5e551e","cloud_id":"npea91e33c5a54b69e7637ad61049e2f3f","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T17:54:12.73289535Z","absence":null,"applied":{"machine.login.key_pair":"ops","machine.system_disk.size_gib":40,"machine.system_disk.type":"cloud_essd","machine.type":"ecs.g7.xlarge","node_labels":{"role":"web"},"size":2,"subnet_ids":["vsw-bp1a2b3c4d5e6f7g8h9i0"],"version":"1.34"},"doubts":{},"owned":{"node_labels":[["role"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,2],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d789-a0b3-73f4-a92c-9d5de707547d/NodePool/npea91e33c5a54b69e7637ad61049e2f3f'),
	('01a2d78a-35e4-717a-9b4b-974efe23055b', 'Rollout', 'shop', '', '', 'spring', '01a2d789-9a6b-77e1-9227-f87ed32ae5e9', 1, '{"kind":"Rollout","name":"spring","labels":{},"spec":{"selector":"env=staging","version":"1.35","waves":[{"max_parallel":2}]},"id":"01a2d78a-35e4-717a-9b4b-974efe23055b","project":"shop","generation":1,"created_at":"2027-01-02T17:54:48.931864122Z","updated_at":"2027-01-02T17:54:48.931864122Z"}', NULL, 1, false, false, NULL, 4, '{}', NULL, NULL, NULL, 'done', false, '{"observed_generation":1,"started_by":"instance-admin","wave":1,"clusters":[{"name":"shop-beijing","state":"upgraded","wave":1,"from":"1.34","steps":["1.35"]},{"name":"shop-frankfurt","state":"upgraded","wave":1,"from":"1.34.5","steps":["1.35.3"]}]}', NULL, NULL, false, NULL),
	('01a2d789-a0e6-736f-a04a-22e359b178b3', 'NodePool', 'shop', 'shop-frankfurt', '', 'workers', '01a2d789-a084-75d2-98f6-1b159016a74d', 1, '{"kind":"NodePool","name":"workers","cluster":"shop-frankfurt","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"autoscaling":{"max":6,"min":2},"ionos":{"datacenter_id":"8e1f9c2d-3b4a-4c6d-9e8f-9a0b1c2d3e4f"},"machine":{"cores":2,"memory_gib":4,"system_disk":{"size_gib":100,"type":"SSD"}},"node_labels":{"role":"web"}},"id":"01a2d789-a0e6-736f-a04a-22e359b178b3","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}', NULL, 1, false, false, NULL, 1, '{}', 'ionos', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"6376a7c0-a199-4f5c-9692-5a858effbe46","cloud_name":"workers","observed":{"state":"ACTIVE","version":"1.35.3","size":2,"ready_nodes":2,"chosen":{"ionos.cpu_family":"INTEL_ICELAKE","ionos.server_type":"DedicatedCore","maintenance_window":{"days":["wednesday"],"time":"02:41:17"},"zones":["AUTO"]}}}', '2027-01-02 17:54:51.351712+00', '{"slots":[{"marker":"cbfd1241ba","cloud_id":"6376a7c0-a199-4f5c-9692-5a858effbe46","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T17:54:12.502712244Z","absence":null,"applied":{"autoscaling":{"max":6,"min":2},"ionos.datacenter_id":"8e1f9c2d-3b4a-4c6d-9e8f-9a0b1c2d3e4f","machine.cores":2,"machine.memory_gib":4,"machine.system_disk.size_gib":100,"machine.system_disk.type":"SSD","node_labels":{"role":"web"},"version":"1.35"},"doubts":{},"owned":{"node_labels":[["role"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d789-a084-75d2-98f6-1b159016a74d/NodePool/6376a7c0-a199-4f5c-9692-5a858effbe46'),
	('01a2d789-a0b3-73f4-a92c-9d5de707547d', 'Cluster', 'shop', '', '', 'shop-hangzhou', '01a2d789-9ae0-7050-bbaa-db85f9c809a1', 1, '{"kind":"Cluster","name":"shop-hangzhou","labels":{"env":"prod","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"alibaba","alibaba":{"nat_gateway":true},"endpoint":{"public":true},"network":{"mode":"flannel","pod_cidrs":["172.20.0.0/16"],"service_cidr":"172.21.0.0/20","subnet_ids":["vsw-bp1a2b3c4d5e6f7g8h9i0"],"vpc_id":"vpc-bp1a2b3c4d5e6f7g8h9i0"},"region":"cn-hangzhou","tags":{"cost-center":"cc-4821"},"tier":"ack.pro.small","version":"1.34"},"id":"01a2d789-a0b3-73f4-a92c-9d5de707547d","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}', NULL, 1, false, false, NULL, 1, '{env,env=prod,team,team=shop}', 'alibaba', 'alibaba', 'cn-hangzhou', 'ready', false, '{"observed_generation":1,"cloud_id":"c98b1a5be35bb52883748a18de2e4310a","cloud_name":"shop-hangzhou","observed":{"state":"running","version":"1.34.5-aliyun.1","public_endpoint":"https://203.0.113.167:6443","private_endpoint":"https://10.0.0.2:6443","private_ip":"10.0.0.2","public_ip":"203.0.113.167","chosen":{"alibaba.auto_upgrade":{"enabled":false},"alibaba.cluster_domain":"cluster.local","alibaba.resource_group_id":"rg-default","alibaba.timezone":"Asia/Shanghai","deletion_protection":false,"network.proxy_mode":"ipvs","network.security_group_id":"sg-m99cpqsy1ld1mdbvm4r7","type":"managed"},"outputs":{"nat_gateway_id":"ngw-d7suxvtv8313bj474n4ko","next_version":"1.35.3-aliyun.1","service_domain":"*.c98b1a5be35bb52883748a18de2e4310a.cn-hangzhou.alicontainer.com","zone_id":"cn-hangzhou-a"}},"children":{"ready":1}}', '2027-01-02 17:54:18.392048+00', '{"slots":[{"marker":"e670684d62","cloud_id":"c98b1a5be35bb52883748a18de2e4310a","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T17:54:11.761611565Z","absence":null,"applied":{"alibaba.nat_gateway":true,"endpoint.public":true,"network.mode":"flannel","network.pod_cidrs":["172.20.0.0/16"],"network.service_cidr":"172.21.0.0/20","network.subnet_ids":["vsw-bp1a2b3c4d5e6f7g8h9i0"],"network.vpc_id":"vpc-bp1a2b3c4d5e6f7g8h9i0","tags":{"cost-center":"cc-4821"},"tier":"ack.pro.small","version":"1.34"},"doubts":{},"owned":{"tags":[["cost-center"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,2],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, 'alibaba/c98b1a5be35bb52883748a18de2e4310a'),
	('01a2d789-a085-7591-b14c-b3ffb5966d9d', 'Cluster', 'shop', '', '', 'shop-guangzhou', '01a2d789-9bb9-720f-8a0e-5a4de8c8dd19', 1, '{"kind":"Cluster","name":"shop-guangzhou","labels":{"env":"prod","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"tencent","endpoint":{"public":true,"security_group_id":"sg-abcd1234"},"network":{"pod_cidrs":["172.24.0.0/16"],"vpc_id":"vpc-abcd1234"},"region":"ap-guangzhou","tags":{"cost-center":"cc-4821"},"tier":"L20","version":"1.34"},"id":"01a2d789-a085-7591-b14c-b3ffb5966d9d","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}', NULL, 1, false, false, NULL, 1, '{env,env=prod,team,team=shop}', 'tencent', 'tencent', 'ap-guangzhou', 'ready', false, '{"observed_generation":1,"cloud_id":"cls-fezlex11","cloud_name":"shop-guangzhou","observed":{"state":"Running","version":"1.34.5","public_endpoint":"203.0.113.10","chosen":{"deletion_protection":false,"network.mode":"GR","network.proxy_mode":"iptables","network.service_cidr":"172.24.255.0/24","tencent.auto_upgrade_tier":false,"tencent.max_pods_per_node":256,"tencent.max_services":256,"tencent.node_name_type":"lan-ip","tencent.os":"tlinux3.1x86_64","tencent.os_edition":"GENERAL","tencent.project_id":0,"tencent.runtime":"containerd","tencent.runtime_version":"1.7.28","type":"managed"},"outputs":{"certificate_authority":"-----BEGIN CERTIFICATE-----\nMIIB4DCCAWagAwIBAgIUN/ydFpGsEp/20XvIA512+FZEXgwwCgYIKoZIzj0EAwMw\nHjEcMBoGA1UEAwwTZmxlZXR3cmlnaHQtc2FuZGJveDAgFw03NTAxMDEwMDAwMDBa\nGA80MDk2MDEwMTAwMDAwMFowHjEcMBoGA1UEAwwTZmxlZXR3cmlnaHQtc2FuZGJv\neDB2MBAGByqGSM49AgEGBSuBBAAiA2IABOV6ngCT87Am7Rm3Z7T5b28MfLdlIsDD\nGR2DWOqafgqA5HZUY7cWItpluOax5vIvx0lGqD9FZXxUYcQZMvVKJFePN9zSLO8V\nJSaPdweXkU5f0D1jgMHZBMrPIJ8KCKFSx6NjMGEwHwYDVR0jBBgwFoAUmh1vkfJz\nfSffFGeN24lqC9bsY1IwDgYDVR0PAQH/BAQDAgIEMB0GA1UdDgQWBBSaHW+R8nN9\nJ98UZ43biWoL1uxjUjAPBgNVHRMBAf8EBTADAQH/MAoGCCqGSM49BAMDA2gAMGUC\nMQDu7xp8p+nrAu6IgRMDAo1s6SfRcxnK4S6SoSMcA+RB43bUmj5xjpBMZvN2XRNk\nEYMCMFtSLv02sUcbcOOhDkF8WHEo2vOyqKzl3eWBzhpu0cMtTD16+YRVUTnzAjMA\n8N3iYw==\n-----END CERTIFICATE-----\n","domain":"cls-fezlex11.ccs.tencent-cloud.com","node_count":2}},"children":{"ready":1}}', '2027-01-02 17:54:26.323897+00', '{"slots":[{"marker":"60fb8ca00e","cloud_id":"cls-fezlex11","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T17:54:11.732102116Z","absence":null,"applied":{"endpoint.public":true,"endpoint.security_group_id":"sg-abcd1234","network.pod_cidrs":["172.24.0.0/16"],"network.vpc_id":"vpc-abcd1234","tags":{"cost-center":"cc-4821"},"tier":"L20","version":"1.34"},"doubts":{},"owned":{"tags":[["cost-center"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,2],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, 'tencent/cls-fezlex11'),
	('01a2d789-a11a-7447-b25a-2304476595f5', 'Namespace', 'shop', 'shop-beijing', '', 'web', '01a2d789-a082-70e5-a069-4bde472d1b14', 1, '{"kind":"Namespace","name":"web","cluster":"shop-beijing","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{},"id":"01a2d789-a11a-7447-b25a-2304476595f5","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}', NULL, 1, false, false, NULL, 1, '{}', 'huawei', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"web","cloud_name":"web","observed":{"state":"Active","outputs":{"created_at":"2027-01-02T17:54:14Z","uid":"5507270d-ddbc-4dd3-a795-a2616ec4cb95"}}}', '2027-01-02 17:54:50.562659+00', '{"slots":[{"marker":"31e3b9aa45","cloud_id":"web","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T17:54:15.092187215Z","absence":null,"applied":{},"doubts":{},"owned":{},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d789-a082-70e5-a069-4bde472d1b14/Namespace/web'),
	('01a2d789-a0e7-71aa-b832-ff4432aea49a', 'NodePool', 'shop', 'shop-guangzhou', '', 'workers', '01a2d789-a085-7591-b14c-b3ffb5966d9d', 1, '{"kind":"NodePool","name":"workers","cluster":"shop-guangzhou","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"machine":{"login":{"key_pair":"skey-abcd1234"},"security_group_ids":["sg-abcd1234"],"system_disk":{"size_gib":50,"type":"CLOUD_PREMIUM"},"type":"S5.MEDIUM4"},"node_labels":{"role":"web"},"size":2,"subnet_ids":["subnet-abcd1234"]},"id":"01a2d789-a0e7-71aa-b832-ff4432aea49a","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}', NULL, 1, false, false, NULL, 1, '{}', 'tencent', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"np-ywbjzuor","cloud_name":"workers","observed":{"state":"normal","size":2,"ready_nodes":2,"chosen":{"deletion_protection":false,"machine.billing.mode":"on_demand","machine.max_pods":0,"machine.os":"tlinux3.1x86_64","machine.public_ip.bandwidth_mbps":0,"machine.public_ip.charge_mode":"TRAFFIC_POSTPAID_BY_HOUR","machine.public_ip.enabled":false,"machine.runtime":"containerd","tencent.os_edition":"GENERAL","tencent.scaling_group.cooldown":"5m","tencent.scaling_group.name":"tke-np-ywbjzuor","tencent.scaling_group.project_id":0,"tencent.scaling_group.retry_policy":"IMMEDIATE_RETRY","tencent.scaling_group.scaling_mode":"CLASSIC_SCALING","tencent.scaling_group.subnet_policy":"PRIORITY","tencent.scaling_group.termination_policy":"OLDEST_INSTANCE","unschedulable":false},"outputs":{"attached_nodes":0,"launch_configuration_id":"asc-5fcc5h63","node_count":2,"scaled_nodes":2,"scaling_group_id":"asg-gjr7juol"}}}', '2027-01-02 17:54:28.312501+00', '{"slots":[{"marker":"10804d9381","cloud_id":"np-ywbjzuor","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T17:54:14.736098388Z","absence":null,"applied":{"machine.login.key_pair":"skey-abcd1234","machine.security_group_ids":["sg-abcd1234"],"machine.system_disk.size_gib":50,"machine.system_disk.type":"CLOUD_PREMIUM","machine.type":"S5.MEDIUM4","node_labels":{"role":"web"},"size":2,"subnet_ids":["subnet-abcd1234"],"version":"1.34"},"doubts":{},"owned":{"node_labels":[["role"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,2],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d789-a085-7591-b14c-b3ffb5966d9d/NodePool/np-ywbjzuor'),
	('01a2d789-a11b-70b1-8c1e-734a678ca023', 'Application', 'shop', 'shop-beijing', 'web', 'front', '01a2d789-a082-70e5-a069-4bde472d1b14', 1, '{"kind":"Application","name":"front","cluster":"shop-beijing","namespace":"web","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"compose":"services: {front: {image: nginx, environment: [KEY]}} # 店 Grüße"},"id":"01a2d789-a11b-70b1-8c1e-734a678ca023","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}', '\x630dcd297dd066dc17cdad966258a3bba8f3abacc2929c8b44ba11e4433e1cb43dc1c7a99a21306be0adfb9958b659a7cc1bb62cd8aa5f557a08ddb0d1ad18c5e3b75019c20701547a0470e7ddd4d82ec761ab92dd8da3e144a6598503c3e4385915355deea6c2ba1cef8132507c5034a8950dff22e58794abdec5f9323b46f12c2ae0000b32e081dc19', 1, false, false, NULL, 1, '{}', 'huawei', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"web/front","cloud_name":"web/front","observed":{"services":[{"name":"front","replicas":1,"ready_replicas":1}]}}', '2027-01-02 17:54:50.764722+00', '{"slots":[{"marker":"2d6a829832","cloud_id":"web/front","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T17:54:23.642976646Z","absence":null,"applied":{"always_pull":false,"compose":"services: {front: {image: nginx, environment: [KEY]}} # 店 Grüße","environment":{},"live_version":"","objects":"as the Compose file has them","secret_environment":"4252b17e556886dfe09e40251c66c8c5","strategy":"rolling","version":""},"doubts":{},"owned":{},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d789-a082-70e5-a069-4bde472d1b14/Application/web/front'),
	('01a2d789-a084-75d2-98f6-1b159016a74d', 'Cluster', 'shop', '', '', 'shop-frankfurt', '01a2d789-9db3-76a3-a98d-0311d8420d81', 1, '{"kind":"Cluster","name":"shop-frankfurt","labels":{"env":"staging","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"ionos","endpoint":{"allowed_cidrs":["203.0.113.0/24"]},"region":"de/fra","version":"1.35"},"id":"01a2d789-a084-75d2-98f6-1b159016a74d","project":"shop","generation":2,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:49.965943888Z"}', NULL, 2, false, false, NULL, 2, '{env,env=staging,team,team=shop}', 'ionos', 'ionos', 'de/fra', 'ready', false, '{"observed_generation":2,"cloud_id":"d4ae9936-5207-42eb-a056-1a4be3723cde","cloud_name":"shop-frankfurt-723848ca3b","observed":{"state":"ACTIVE","version":"1.35.3","chosen":{"ionos.private_nodes":false,"maintenance_window":{"days":["wednesday"],"time":"02:41:17"}},"outputs":{"available_upgrade_versions":["1.36.0","1.36.1","1.36.2"],"viable_node_pool_versions":["1.33.3","1.33.6","1.33.8","1.34.1","1.34.2","1.34.5","1.35.0","1.35.1","1.35.3"]}},"children":{"ready":1}}', '2027-01-02 17:54:51.290406+00', '{"slots":[{"marker":"723848ca3b","cloud_id":"d4ae9936-5207-42eb-a056-1a4be3723cde","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T17:54:11.590075014Z","absence":null,"applied":{"endpoint.allowed_cidrs":["203.0.113.0/24"],"version":"1.35"},"doubts":{},"owned":{},"writing_until":null,"sent":{}}],"progress":{"stamps":[2,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, 'ionos/d4ae9936-5207-42eb-a056-1a4be3723cde'),
	('01a2d789-a0b6-7550-bd81-b6f4e72d2a4b', 'NodePool', 'shop', 'shop-beijing', '', 'workers', '01a2d789-a082-70e5-a069-4bde472d1b14', 1, '{"kind":"NodePool","name":"workers","cluster":"shop-beijing","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"machine":{"data_disks":[{"size_gib":100,"type":"SSD"}],"login":{"key_pair":"ops"},"os":"Huawei Cloud EulerOS 2.0","system_disk":{"size_gib":40,"type":"SSD"},"type":"c6.large.2"},"node_labels":{"role":"web"},"size":3,"zones":["cn-north-4a"]},"id":"01a2d789-a0b6-7550-bd81-b6f4e72d2a4b","project":"shop","generation":2,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:47.465810487Z"}', NULL, 2, false, false, NULL, 2, '{}', 'huawei', NULL, NULL, 'ready', false, '{"observed_generation":2,"cloud_id":"0a7bf0f3-7dd5-44e9-9aef-0f26b91c0bf9","cloud_name":"workers","observed":{"version":"1.34","size":3,"ready_nodes":3,"outdated_nodes":0,"chosen":{"cce.server_type":"vm","cce.storage":{"groups":[{"managed":true,"name":"vgpaas","selectors":["cceUse"],"spaces":[{"name":"runtime","percent":90},{"name":"kubernetes","percent":10}]}],"selectors":[{"count":1,"disk_type":"SSD","name":"cceUse","size_gib":100,"source":"evs"}]},"machine.billing.mode":"on_demand","machine.max_pods":110,"machine.runtime":"containerd","subnet_ids":["00e41db7-e56b-4946-bf91-27bb9effd664"]},"outputs":{"current_nodes":3}}}', '2027-01-02 17:54:50.321576+00', '{"slots":[{"marker":"aad6eee613","cloud_id":"0a7bf0f3-7dd5-44e9-9aef-0f26b91c0bf9","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T17:54:12.50412149Z","absence":null,"applied":{"machine.data_disks":[{"size_gib":100,"type":"SSD"}],"machine.login.key_pair":"ops","machine.os":"Huawei Cloud EulerOS 2.0","machine.system_disk":{"size_gib":40,"type":"SSD"},"machine.type":"c6.large.2","node_labels":{"role":"web"},"size":3,"zones":["cn-north-4a"]},"doubts":{},"owned":{"node_labels":[["role"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[2,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d789-a082-70e5-a069-4bde472d1b14/NodePool/0a7bf0f3-7dd5-44e9-9aef-0f26b91c0bf9'),
	('01a2d789-a0e9-758b-9c30-1ca1f643f711', 'Node', 'shop', 'shop-beijing', '', 'single', '01a2d789-a082-70e5-a069-4bde472d1b14', 1, '{"kind":"Node","name":"single","cluster":"shop-beijing","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"machine":{"data_disks":[{"size_gib":100,"type":"SSD"}],"login":{},"os":"Huawei Cloud EulerOS 2.0","system_disk":{"size_gib":40,"type":"SSD"},"type":"c6.large.2"},"zone":"cn-north-4a"},"id":"01a2d789-a0e9-758b-9c30-1ca1f643f711","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}', '\x630dcd291e1c3a941991a913ff08c6dee9ca18e619c4de86b5dfaf0ebf828960380451df57d9756a9f1ff0988cdf27bffc388f8a0502ad6febe82640ee02fc49de71e73c9f983d35199bc87b534e9bbcd61e6056f9103234e93d1526744080355e561251a260b0e28b2ebe57d60b3e124f313d918394cef5ed0aed18047f8eb009f228adb1875db9c7c9ebeb98b40c9fa0', 1, false, false, NULL, 1, '{}', 'huawei', NULL, NULL, 'ready', false, '{"observed_generation":1,"cloud_id":"8ae32dcf-5b29-4e10-a054-098b1e25685d","cloud_name":"single-3a4f966216","observed":{"state":"Active","version":"1.34","server_id":"7e446719-5011-4171-bcf8-dabb5bce6df2","private_ip":"10.0.0.13","chosen":{"cce.private_ip":"10.0.0.13","cce.storage":{"groups":[{"managed":true,"name":"vgpaas","selectors":["cceUse"],"spaces":[{"name":"runtime","percent":90},{"name":"kubernetes","percent":10}]}],"selectors":[{"count":1,"disk_type":"SSD","name":"cceUse","size_gib":100,"source":"evs"}]},"machine.billing.mode":"on_demand","machine.public_ip.enabled":false,"machine.runtime":"containerd","subnet_id":"00e41db7-e56b-4946-bf91-27bb9effd664"}}}', '2027-01-02 17:54:50.378436+00', '{"slots":[{"marker":"3a4f966216","cloud_id":"8ae32dcf-5b29-4e10-a054-098b1e25685d","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T17:54:28.218698594Z","absence":null,"applied":{"machine.data_disks":[{"size_gib":100,"type":"SSD"}],"machine.login.password":"90460b915390da4e1bee5d39fa4713f2","machine.os":"Huawei Cloud EulerOS 2.0","machine.system_disk":{"size_gib":40,"type":"SSD"},"machine.type":"c6.large.2","zone":"cn-north-4a"},"doubts":{},"owned":{},"writing_until":null,"sent":{}}],"progress":{"stamps":[1,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, '01a2d789-a082-70e5-a069-4bde472d1b14/Node/8ae32dcf-5b29-4e10-a054-098b1e25685d'),
	('01a2d789-a082-70e5-a069-4bde472d1b14', 'Cluster', 'shop', '', '', 'shop-beijing', '01a2d789-9c78-757d-859e-2dcc4f4710ff', 1, '{"kind":"Cluster","name":"shop-beijing","labels":{"env":"staging","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"huawei","network":{"mode":"overlay_l2","subnet_ids":["00e41db7-e56b-4946-bf91-27bb9effd664"],"vpc_id":"3305eb40-2707-4940-921c-9f335f84a2ca"},"region":"cn-north-4","tags":{"cost-center":"cc-4821"},"tier":"cce.s1.small","version":"1.35"},"id":"01a2d789-a082-70e5-a069-4bde472d1b14","project":"shop","generation":2,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:49.907376406Z"}', NULL, 2, false, false, NULL, 2, '{env,env=staging,team,team=shop}', 'huawei', 'huawei', 'cn-north-4', 'ready', false, '{"observed_generation":2,"cloud_id":"b0d5faa9-2ca0-4dc3-a03e-cc485e68118f","cloud_name":"shop-beijing","observed":{"state":"Available","version":"1.35","private_endpoint":"https://10.0.0.2:5443","chosen":{"cce.authentication_mode":"rbac","cce.billing.mode":"on_demand","cce.enterprise_project_id":"0","cce.master_type":"VirtualMachine","hibernated":false,"network.pod_cidrs":["172.16.0.0/16"],"network.proxy_mode":"iptables","network.security_group_id":"02092591-03be-4751-98cb-f66cf77edbd1","network.service_cidr":"10.247.0.0/16"},"outputs":{"category":"CCE","platform_version":"cce.4.0"}},"children":{"ready":6}}', '2027-01-02 17:54:54.120217+00', '{"slots":[{"marker":"3605d67b97","cloud_id":"b0d5faa9-2ca0-4dc3-a03e-cc485e68118f","stage":"serving","memo":{},"leftovers":[],"former_ids":[],"twins":[],"adopted":false,"taken_over":false,"seen":true,"compared":true,"converged":true,"delete_sent":false,"disrupting":false,"intent":null,"strays":0,"create_deadline":"2027-01-02T17:54:11.451563932Z","absence":null,"applied":{"network.mode":"overlay_l2","network.subnet_ids":["00e41db7-e56b-4946-bf91-27bb9effd664"],"network.vpc_id":"3305eb40-2707-4940-921c-9f335f84a2ca","tags":{"cost-center":"cc-4821"},"tier":"cce.s1.small","version":"1.35"},"doubts":{},"owned":{"tags":[["cost-center"]]},"writing_until":null,"sent":{}}],"progress":{"stamps":[2,3],"since":null,"last_write":null,"failure":null,"established":true,"drifted":[],"handled_request":0},"strays":[],"made":1,"given_id":null}', true, 'huawei/b0d5faa9-2ca0-4dc3-a03e-cc485e68118f');
INSERT INTO public.revisions VALUES
	('01a2d789-9a6b-77e1-9227-f87ed32ae5e9', 1, 'instance-admin', '{"kind":"Project","name":"shop","labels":{},"spec":{},"id":"01a2d789-9a6b-77e1-9227-f87ed32ae5e9","project":"shop","generation":1,"created_at":"2027-01-02T17:54:09.130806646Z","updated_at":"2027-01-02T17:54:09.130806646Z"}'),
	('01a2d789-9ae0-7050-bbaa-db85f9c809a1', 1, 'instance-admin', '{"kind":"Account","name":"alibaba","labels":{},"spec":{"endpoint":"http://127.0.0.1:44445","provider":"alibaba","rate_limit":{"reads_per_second":100000,"writes_per_second":100000}},"id":"01a2d789-9ae0-7050-bbaa-db85f9c809a1","project":"shop","generation":1,"created_at":"2027-01-02T17:54:09.248300062Z","updated_at":"2027-01-02T17:54:09.248300062Z"}'),
	('01a2d789-9bb9-720f-8a0e-5a4de8c8dd19', 1, 'instance-admin', '{"kind":"Account","name":"tencent","labels":{},"spec":{"endpoint":"http://127.0.0.1:46199","provider":"tencent","rate_limit":{"reads_per_second":100000,"writes_per_second":100000}},"id":"01a2d789-9bb9-720f-8a0e-5a4de8c8dd19","project":"shop","generation":1,"created_at":"2027-01-02T17:54:09.465564171Z","updated_at":"2027-01-02T17:54:09.465564171Z"}'),
	('01a2d789-9c78-757d-859e-2dcc4f4710ff', 1, 'instance-admin', '{"kind":"Account","name":"huawei","labels":{},"spec":{"endpoint":"http://127.0.0.1:46725","project_ids":{"ap-southeast-1":"c35f9f00f79842e486ef9ecf15ce375b","ap-southeast-3":"be0a3174ce5f9d7bf2e6ef6cfa674d80","cn-east-3":"18b88aaf249dbe22cf9017d4b7528a60","cn-north-4":"cab2add11c89461040c6d3a29fdef357","cn-south-1":"1879d5391c7184286977cb9a0919802b","eu-west-101":"1fa566e1e18b31efb897a35608c68364"},"provider":"huawei","rate_limit":{"reads_per_second":100000,"writes_per_second":100000}},"id":"01a2d789-9c78-757d-859e-2dcc4f4710ff","project":"shop","generation":1,"created_at":"2027-01-02T17:54:09.656692662Z","updated_at":"2027-01-02T17:54:09.656692662Z"}'),
	('01a2d789-9d17-7365-b1e8-dd71c8f3fb9f', 1, 'instance-admin', '{"kind":"Account","name":"otc","labels":{},"spec":{"endpoint":"http://127.0.0.1:40163","project_ids":{"eu-ch2":"26a1980ae1a6df62396432db96e34764","eu-de":"1cb3d683645d5962be8ec4663e004415","eu-nl":"2a827fb37952630ace2a4de62b0e171f"},"provider":"otc","rate_limit":{"reads_per_second":100000,"writes_per_second":100000}},"id":"01a2d789-9d17-7365-b1e8-dd71c8f3fb9f","project":"shop","generation":1,"created_at":"2027-01-02T17:54:09.814833257Z","updated_at":"2027-01-02T17:54:09.814833257Z"}'),
	('01a2d789-9db3-76a3-a98d-0311d8420d81', 1, 'instance-admin', '{"kind":"Account","name":"ionos","labels":{},"spec":{"endpoint":"http://127.0.0.1:45157","provider":"ionos","rate_limit":{"reads_per_second":100000,"writes_per_second":100000}},"id":"01a2d789-9db3-76a3-a98d-0311d8420d81","project":"shop","generation":1,"created_at":"2027-01-02T17:54:09.971317675Z","updated_at":"2027-01-02T17:54:09.971317675Z"}'),
	('01a2d789-a0b3-73f4-a92c-9d5de707547d', 1, 'instance-admin', '{"kind":"Cluster","name":"shop-hangzhou","labels":{"env":"prod","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"alibaba","alibaba":{"nat_gateway":true},"endpoint":{"public":true},"network":{"mode":"flannel","pod_cidrs":["172.20.0.0/16"],"service_cidr":"172.21.0.0/20","subnet_ids":["vsw-bp1a2b3c4d5e6f7g8h9i0"],"vpc_id":"vpc-bp1a2b3c4d5e6f7g8h9i0"},"region":"cn-hangzhou","tags":{"cost-center":"cc-4821"},"tier":"ack.pro.small","version":"1.34"},"id":"01a2d789-a0b3-73f4-a92c-9d5de707547d","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}'),
	('01a2d789-a085-7591-b14c-b3ffb5966d9d', 1, 'instance-admin', '{"kind":"Cluster","name":"shop-guangzhou","labels":{"env":"prod","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"tencent","endpoint":{"public":true,"security_group_id":"sg-abcd1234"},"network":{"pod_cidrs":["172.24.0.0/16"],"vpc_id":"vpc-abcd1234"},"region":"ap-guangzhou","tags":{"cost-center":"cc-4821"},"tier":"L20","version":"1.34"},"id":"01a2d789-a085-7591-b14c-b3ffb5966d9d","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}'),
	('01a2d789-a082-70e5-a069-4bde472d1b14', 1, 'instance-admin', '{"kind":"Cluster","name":"shop-beijing","labels":{"env":"staging","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"huawei","network":{"mode":"overlay_l2","subnet_ids":["00e41db7-e56b-4946-bf91-27bb9effd664"],"vpc_id":"3305eb40-2707-4940-921c-9f335f84a2ca"},"region":"cn-north-4","tags":{"cost-center":"cc-4821"},"tier":"cce.s1.small","version":"1.34"},"id":"01a2d789-a082-70e5-a069-4bde472d1b14","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}'),
	('01a2d789-a084-75d2-98f6-1b1456761c1f', 1, 'instance-admin', '{"kind":"Cluster","name":"shop-biere","labels":{"env":"prod","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"otc","network":{"mode":"overlay_l2","subnet_ids":["a7d2e3b1-64f8-4a95-b0c3-7e1d5f28c946"],"vpc_id":"5f1c7a52-90be-4c0e-8d5e-2b6f3a9c41d7"},"region":"eu-de","tier":"cce.s2.small","version":"1.34"},"id":"01a2d789-a084-75d2-98f6-1b1456761c1f","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}'),
	('01a2d789-a084-75d2-98f6-1b159016a74d', 1, 'instance-admin', '{"kind":"Cluster","name":"shop-frankfurt","labels":{"env":"staging","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"ionos","endpoint":{"allowed_cidrs":["203.0.113.0/24"]},"region":"de/fra","version":"1.34"},"id":"01a2d789-a084-75d2-98f6-1b159016a74d","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}'),
	('01a2d789-a0e8-75dd-8508-4b1dee269651', 1, 'instance-admin', '{"kind":"NodePool","name":"workers","cluster":"shop-hangzhou","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"machine":{"login":{"key_pair":"ops"},"system_disk":{"size_gib":40,"type":"cloud_essd"},"type":"ecs.g7.xlarge"},"node_labels":{"role":"web"},"size":2,"subnet_ids":["vsw-bp1a2b3c4d5e6f7g8h9i0"]},"id":"01a2d789-a0e8-75dd-8508-4b1dee269651","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}'),
	('01a2d789-a0e7-71aa-b832-ff4432aea49a', 1, 'instance-admin', '{"kind":"NodePool","name":"workers","cluster":"shop-guangzhou","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"machine":{"login":{"key_pair":"skey-abcd1234"},"security_group_ids":["sg-abcd1234"],"system_disk":{"size_gib":50,"type":"CLOUD_PREMIUM"},"type":"S5.MEDIUM4"},"node_labels":{"role":"web"},"size":2,"subnet_ids":["subnet-abcd1234"]},"id":"01a2d789-a0e7-71aa-b832-ff4432aea49a","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}'),
	('01a2d789-a0b6-7550-bd81-b6f4e72d2a4b', 1, 'instance-admin', '{"kind":"NodePool","name":"workers","cluster":"shop-beijing","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"machine":{"data_disks":[{"size_gib":100,"type":"SSD"}],"login":{"key_pair":"ops"},"os":"Huawei Cloud EulerOS 2.0","system_disk":{"size_gib":40,"type":"SSD"},"type":"c6.large.2"},"node_labels":{"role":"web"},"size":2,"zones":["cn-north-4a"]},"id":"01a2d789-a0b6-7550-bd81-b6f4e72d2a4b","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}'),
	('01a2d78a-35e4-717a-9b4b-974efe23055b', 1, 'instance-admin', '{"kind":"Rollout","name":"spring","labels":{},"spec":{"selector":"env=staging","version":"1.35","waves":[{"max_parallel":2}]},"id":"01a2d78a-35e4-717a-9b4b-974efe23055b","project":"shop","generation":1,"created_at":"2027-01-02T17:54:48.931864122Z","updated_at":"2027-01-02T17:54:48.931864122Z"}'),
	('01a2d789-a0b8-751b-876c-1dfa9694df7a', 1, 'instance-admin', '{"kind":"NodePool","name":"workers","cluster":"shop-biere","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"machine":{"data_disks":[{"size_gib":100,"type":"SSD"}],"login":{"key_pair":"ops"},"os":"HCE OS 2.0","system_disk":{"size_gib":40,"type":"SSD"},"type":"s3.large.2"},"node_labels":{"role":"web"},"size":2,"zones":["eu-de-01"]},"id":"01a2d789-a0b8-751b-876c-1dfa9694df7a","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}'),
	('01a2d789-a0e6-736f-a04a-22e359b178b3', 1, 'instance-admin', '{"kind":"NodePool","name":"workers","cluster":"shop-frankfurt","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"autoscaling":{"max":6,"min":2},"ionos":{"datacenter_id":"8e1f9c2d-3b4a-4c6d-9e8f-9a0b1c2d3e4f"},"machine":{"cores":2,"memory_gib":4,"system_disk":{"size_gib":100,"type":"SSD"}},"node_labels":{"role":"web"}},"id":"01a2d789-a0e6-736f-a04a-22e359b178b3","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}'),
	('01a2d789-a0e9-758b-9c30-1ca1f643f711', 1, 'instance-admin', '{"kind":"Node","name":"single","cluster":"shop-beijing","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"machine":{"data_disks":[{"size_gib":100,"type":"SSD"}],"login":{},"os":"Huawei Cloud EulerOS 2.0","system_disk":{"size_gib":40,"type":"SSD"},"type":"c6.large.2"},"zone":"cn-north-4a"},"id":"01a2d789-a0e9-758b-9c30-1ca1f643f711","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}'),
	('01a2d789-a10e-76e7-a449-ff68dc73283d', 1, 'instance-admin', '{"kind":"Addon","name":"metrics-server","cluster":"shop-beijing","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{},"id":"01a2d789-a10e-76e7-a449-ff68dc73283d","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}'),
	('01a2d789-a11a-7447-b25a-2304476595f5', 1, 'instance-admin', '{"kind":"Namespace","name":"web","cluster":"shop-beijing","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{},"id":"01a2d789-a11a-7447-b25a-2304476595f5","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}'),
	('01a2d789-a11b-70b1-8c1e-73498603b230', 1, 'instance-admin', '{"kind":"VolumeClaim","name":"data","cluster":"shop-beijing","namespace":"web","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"size_gib":10},"id":"01a2d789-a11b-70b1-8c1e-73498603b230","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}'),
	('01a2d789-a11b-70b1-8c1e-734a678ca023', 1, 'instance-admin', '{"kind":"Application","name":"front","cluster":"shop-beijing","namespace":"web","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"compose":"services: {front: {image: nginx, environment: [KEY]}} # 店 Grüße"},"id":"01a2d789-a11b-70b1-8c1e-734a678ca023","project":"shop","generation":1,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:10.681903067Z"}'),
	('01a2d789-a0b6-7550-bd81-b6f4e72d2a4b', 2, 'editor', '{"kind":"NodePool","name":"workers","cluster":"shop-beijing","labels":{},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"machine":{"data_disks":[{"size_gib":100,"type":"SSD"}],"login":{"key_pair":"ops"},"os":"Huawei Cloud EulerOS 2.0","system_disk":{"size_gib":40,"type":"SSD"},"type":"c6.large.2"},"node_labels":{"role":"web"},"size":3,"zones":["cn-north-4a"]},"id":"01a2d789-a0b6-7550-bd81-b6f4e72d2a4b","project":"shop","generation":2,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:47.465810487Z"}'),
	('01a2d789-a082-70e5-a069-4bde472d1b14', 2, 'instance-admin', '{"kind":"Cluster","name":"shop-beijing","labels":{"env":"staging","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"huawei","network":{"mode":"overlay_l2","subnet_ids":["00e41db7-e56b-4946-bf91-27bb9effd664"],"vpc_id":"3305eb40-2707-4940-921c-9f335f84a2ca"},"region":"cn-north-4","tags":{"cost-center":"cc-4821"},"tier":"cce.s1.small","version":"1.35"},"id":"01a2d789-a082-70e5-a069-4bde472d1b14","project":"shop","generation":2,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:49.907376406Z"}'),
	('01a2d789-a084-75d2-98f6-1b159016a74d', 2, 'instance-admin', '{"kind":"Cluster","name":"shop-frankfurt","labels":{"env":"staging","team":"shop"},"policy":{"management":"manage","on_delete":"destroy"},"spec":{"account":"ionos","endpoint":{"allowed_cidrs":["203.0.113.0/24"]},"region":"de/fra","version":"1.35"},"id":"01a2d789-a084-75d2-98f6-1b159016a74d","project":"shop","generation":2,"created_at":"2027-01-02T17:54:10.681903067Z","updated_at":"2027-01-02T17:54:49.965943888Z"}');
INSERT INTO public.tokens VALUES
	('\x0b3e4305f077cdcf7ed09ba4c8a93165413b8c2bcf5b80559d45c6aa95b0bc51', '01a2d789-9a6b-77e1-9227-f87ed32ae5e9', 'shop', 'editor', 'editor', '2027-01-02 17:54:47.244369+00', NULL),
	('\x5ae6f80774531e3765f3e0aeca2a6be9fc5c7053e4444f3a01abf66a47711041', '01a2d789-9a6b-77e1-9227-f87ed32ae5e9', 'shop', 'yearly', 'viewer', '2027-01-02 17:54:48.465463+00', '2028-01-02 17:54:48.465463+00');
INSERT INTO public.work VALUES
	('01a2d789-a084-75d2-98f6-1b1456761c1f', '01a2d789-9d17-7365-b1e8-dd71c8f3fb9f', '2027-01-02 17:55:15.377042+00', false, 1, NULL, '-infinity', '2027-01-02 17:54:15.37734+00', '2027-01-02 17:54:11.056798+00'),
	('01a2d789-a082-70e5-a069-4bde472d1b14', '01a2d789-9c78-757d-859e-2dcc4f4710ff', '2027-01-02 17:55:54.238057+00', false, 8, NULL, '-infinity', '2027-01-02 17:54:54.238358+00', '2027-01-02 17:54:50.001221+00'),
	('01a2d789-a085-7591-b14c-b3ffb5966d9d', '01a2d789-9bb9-720f-8a0e-5a4de8c8dd19', '2027-01-02 17:55:32.705271+00', false, 1, NULL, '-infinity', '2027-01-02 17:54:32.705533+00', '2027-01-02 17:54:11.053283+00'),
	('01a2d789-a0b3-73f4-a92c-9d5de707547d', '01a2d789-9ae0-7050-bbaa-db85f9c809a1', '2027-01-02 17:55:20.053787+00', false, 1, NULL, '-infinity', '2027-01-02 17:54:20.054123+00', '2027-01-02 17:54:10.938815+00'),
	('01a2d789-a084-75d2-98f6-1b159016a74d', '01a2d789-9db3-76a3-a98d-0311d8420d81', '2027-01-02 17:55:51.425668+00', false, 2, NULL, '-infinity', '2027-01-02 17:54:51.425926+00', '2027-01-02 17:54:50.044204+00');
SELECT pg_catalog.setval('public.event_inbox_position_seq', 94, true);
SELECT pg_catalog.setval('public.events_id_seq', 94, true);
ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.budgets
    ADD CONSTRAINT budgets_pkey PRIMARY KEY (key);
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
CREATE UNIQUE INDEX one_manager ON public.resources USING btree (claim) WHERE (claim IS NOT NULL);
CREATE INDEX receipts_created_at_idx ON public.receipts USING btree (created_at);
CREATE INDEX resources_labels_idx ON public.resources USING gin (labels) WITH (gin_pending_list_limit='256');
CREATE INDEX resources_parent_id_idx ON public.resources USING btree (parent_id);
CREATE INDEX work_account_id_urgent_due_at_idx ON public.work USING btree (account_id, urgent, due_at);
ALTER TABLE ONLY public.resources
    ADD CONSTRAINT resources_parent_id_fkey FOREIGN KEY (parent_id) REFERENCES public.resources(id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.resources(id) ON DELETE CASCADE;
