-- Every kind of resource, projects and accounts included, is a row here.
-- JSON is kept as text: it goes into replies as it is, and what is searched has a column.
CREATE TABLE resources (
    id uuid PRIMARY KEY,
    kind text COLLATE "C" NOT NULL,
    project text COLLATE "C" NOT NULL,
    cluster text COLLATE "C" NOT NULL,
    namespace text COLLATE "C" NOT NULL,
    name text COLLATE "C" NOT NULL,
    -- An account's project, a cluster's account, a child's cluster: nothing in use can be removed.
    parent_id uuid REFERENCES resources,

    -- What users write.
    format smallint NOT NULL DEFAULT 1,
    document text NOT NULL,
    secrets bytea,
    generation bigint NOT NULL,
    author text NOT NULL,
    deleting boolean NOT NULL DEFAULT false,
    cascading boolean NOT NULL DEFAULT false,
    request text,
    -- Rises with every change by a user. Writers and workers both act only on the stamp that they read.
    stamp bigint NOT NULL DEFAULT 1,

    -- Copies from the document, for searches. Each label is here as `key` and as `key=value`.
    labels text[] NOT NULL,
    provider text,
    account text,
    region text,

    -- What workers write.
    phase text NOT NULL,
    reconciling boolean NOT NULL,
    report text NOT NULL,
    -- The Kubernetes version that a cluster runs, copied from the report.
    version text,
    observed_at timestamptz,
    memory text,
    -- A cloud object exists, or may.
    engaged boolean NOT NULL DEFAULT false,
    -- Names the cloud object that this record manages.
    claim text,

    CONSTRAINT one_per_name UNIQUE (kind, project, cluster, namespace, name)
) WITH (fillfactor = 80, toast_tuple_target = 8160);

CREATE INDEX ON resources (parent_id);
CREATE INDEX ON resources USING gin (labels) WITH (gin_pending_list_limit = 64);
CREATE UNIQUE INDEX one_manager ON resources (claim) WHERE claim IS NOT NULL;

-- The documents that a resource had before its present one.
CREATE TABLE revisions (
    resource_id uuid NOT NULL,
    generation bigint NOT NULL,
    author text NOT NULL,
    document text NOT NULL,
    PRIMARY KEY (resource_id, generation)
);

-- One narrow row for each cluster: when it is due, and who holds it.
CREATE TABLE work (
    cluster_id uuid PRIMARY KEY,
    account_id uuid NOT NULL,
    due_at timestamptz NOT NULL DEFAULT now(),
    -- Somebody is waiting for it, as opposed to a drift check.
    urgent boolean NOT NULL DEFAULT true,
    -- Rises with every write, so that a release can tell whether it may postpone.
    wake bigint NOT NULL DEFAULT 0,
    -- New for each claim. It is random, so that not even a database restart can issue one twice.
    fence uuid,
    leased_until timestamptz NOT NULL DEFAULT '-infinity',
    released_at timestamptz NOT NULL DEFAULT now(),
    -- The last read of the whole cluster. Kept here, so that a quiet pass rewrites no resource.
    observed_at timestamptz
) WITH (fillfactor = 50);

CREATE INDEX ON work (account_id, urgent, due_at);

-- Losing this in a crash costs one burst of calls, and logging it would cost a flush for each.
CREATE UNLOGGED TABLE budgets (
    key text PRIMARY KEY,
    next_read_at timestamptz NOT NULL DEFAULT '-infinity',
    next_write_at timestamptz NOT NULL DEFAULT '-infinity',
    -- Rises when the cloud throttles or rejects the key, which cancels the turns booked so far.
    epoch bigint NOT NULL DEFAULT 0,
    slowdown float8 NOT NULL DEFAULT 1,
    slow_until timestamptz NOT NULL DEFAULT '-infinity',
    reads_paused_until timestamptz NOT NULL DEFAULT '-infinity',
    rejections integer NOT NULL DEFAULT 0,
    rejection text,
    closed_until timestamptz NOT NULL DEFAULT '-infinity'
);

CREATE TABLE tokens (
    hash bytea PRIMARY KEY,
    project_id uuid NOT NULL REFERENCES resources ON DELETE CASCADE,
    project text COLLATE "C" NOT NULL,
    name text COLLATE "C" NOT NULL,
    role text NOT NULL,
    created_at timestamptz NOT NULL,
    expires_at timestamptz,
    CONSTRAINT one_token_per_name UNIQUE (project, name)
);

-- The sealed reply to a request that had an Idempotency-Key.
CREATE TABLE receipts (
    id uuid CONSTRAINT one_receipt PRIMARY KEY,
    sealed bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX ON receipts (created_at);

CREATE TYPE new_event AS (
    project text, type text, kind text, cluster text, namespace text, name text,
    generation bigint, actor text, message text, request_id text
);

-- Events commit here with their cause. Serial ids would let a reader pass over a late commit,
-- so they are numbered afterwards, on their way to `events`.
CREATE TABLE event_inbox (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    time timestamptz NOT NULL DEFAULT clock_timestamp(),
    event new_event NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = false);

CREATE TABLE events (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    time timestamptz NOT NULL,
    LIKE new_event
);

CREATE INDEX ON events (project, id);
CREATE INDEX ON events (project, (CASE WHEN kind = 'Cluster' THEN name ELSE cluster END), id);
CREATE INDEX ON events (project, name, id);
-- The other kinds and types are so common that a page of them is soon found without an index.
CREATE INDEX ON events (project, kind, id) WHERE kind NOT IN ('Cluster', 'NodePool');
CREATE INDEX ON events (project, type, id) WHERE type NOT IN ('created', 'updated', 'phase_changed', 'cloud_write');

-- The highest event id that retention has removed. An older cursor has expired.
CREATE TABLE event_floor (id bigint NOT NULL);
INSERT INTO event_floor VALUES (0);
