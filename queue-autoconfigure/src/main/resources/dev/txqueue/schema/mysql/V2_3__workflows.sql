-- DDL commits as it goes, so the script can be run again after an interruption.

-- A workflow whose wait may be over.
SET @txqueue_step = if(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = database() AND table_name = '${name}_nudge' AND column_name = 'workflow_id'),
    'DO 0',
    'ALTER TABLE ${name}_nudge ADD COLUMN workflow_id bigint');
PREPARE txqueue_step FROM @txqueue_step;
EXECUTE txqueue_step;
DEALLOCATE PREPARE txqueue_step;
SET @txqueue_step = NULL;

-- What workflows have recorded, in the order in which it was written. A wait has an entry for its start and a later one
-- for its end, and the wait at which a workflow stands is its last entry. Only the lease's holder adds one.
CREATE TABLE IF NOT EXISTS ${name}_workflow_record (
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
    name        varbinary(600) NOT NULL,
    kind        text NOT NULL,
    state       text NOT NULL,
    type        text,
    error       text,
    codec       text,
    result      longblob,
    PRIMARY KEY (workflow_id, ordinal)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

-- Signals that have not been awaited yet.
CREATE TABLE IF NOT EXISTS ${name}_workflow_signal (
    workflow_id bigint NOT NULL,
    id          bigint NOT NULL AUTO_INCREMENT,
    sent_at     bigint NOT NULL,
    name        varbinary(600) NOT NULL,
    codec       text NOT NULL,
    payload     longblob NOT NULL,
    PRIMARY KEY (workflow_id, name, id),
    INDEX workflow_signal_id (id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

-- A row for each message that a workflow has sent as a call. Until it has ended, only whoever has locked that message
-- changes it. No foreign key leads to the workflow, whose row every call's end would have to lock.
CREATE TABLE IF NOT EXISTS ${name}_workflow_call (
    workflow_id bigint  NOT NULL,
    message_id  bigint  NOT NULL,
    ended       boolean NOT NULL,
    error       text,
    codec       text,
    result      longblob,
    PRIMARY KEY (workflow_id, ended, message_id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;
