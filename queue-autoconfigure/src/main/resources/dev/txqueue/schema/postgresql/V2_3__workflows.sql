-- A workflow whose wait may be over.
ALTER TABLE nudge ADD COLUMN workflow_id bigint;

-- What workflows have recorded, in the order in which it was written. A wait has an entry for its start and a later one
-- for its end, and the wait at which a workflow stands is its last entry. Only the lease's holder adds one.
CREATE TABLE workflow_record (
    workflow_id bigint  NOT NULL,
    lease_token bigint  NOT NULL,
    began_at    bigint  NOT NULL,
    recorded_at bigint  NOT NULL,
    -- When a wait ends by itself, or 0.
    due_at      bigint  NOT NULL,
    -- Its calls are the workflow's from the one id to the other.
    first_call  bigint  NOT NULL,
    last_call   bigint  NOT NULL,
    calls       integer NOT NULL,
    ordinal     integer NOT NULL,
    occurrence  integer NOT NULL,
    -- A redrive has set this failure aside.
    forgotten   boolean DEFAULT FALSE NOT NULL,
    name        text COLLATE "C" NOT NULL,
    kind        text NOT NULL,
    state       text NOT NULL,
    type        text,
    error       text,
    codec       text,
    result      bytea,
    PRIMARY KEY (workflow_id, ordinal)
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);

-- Signals that have not been awaited yet.
CREATE TABLE workflow_signal (
    workflow_id bigint NOT NULL,
    id          bigint GENERATED ALWAYS AS IDENTITY,
    sent_at     bigint NOT NULL,
    name        text COLLATE "C" NOT NULL,
    codec       text NOT NULL,
    payload     bytea NOT NULL,
    PRIMARY KEY (workflow_id, name, id)
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);

-- A row for each message that a workflow has sent as a call. Until it has ended, only whoever has locked that message
-- changes it. No foreign key leads to the workflow, whose row every call's end would have to lock.
CREATE TABLE workflow_call (
    workflow_id bigint  NOT NULL,
    message_id  bigint  NOT NULL,
    ended       boolean NOT NULL,
    error       text,
    codec       text,
    result      bytea,
    PRIMARY KEY (workflow_id, ended, message_id)
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);
