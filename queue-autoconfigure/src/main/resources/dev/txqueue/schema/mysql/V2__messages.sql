-- Only columns that may be null are added, so nodes of version 1 go on working.
-- DDL commits as it goes, so the script can be run again after an interruption. MySQL has no ADD COLUMN IF NOT EXISTS.

-- source_type: the class from which the type name was derived.
-- watcher: which feature is told how the message ends, a colon, and what that feature needs to know.
-- debounce_by: set where dedup_key is a debounce key: when the longest wait is over.
SET @txqueue_step = if(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = database() AND table_name = '${name}_message' AND column_name = 'source_type'),
    'DO 0',
    'ALTER TABLE ${name}_message
        ADD COLUMN source_type text,
        ADD COLUMN watcher text,
        ADD COLUMN debounce_by bigint');
PREPARE txqueue_step FROM @txqueue_step;
EXECUTE txqueue_step;

-- started_at: the delivery that succeeded, and what its listener returned.
-- dead_reason: of a discarded letter that is kept for its notices.
SET @txqueue_step = if(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = database() AND table_name = '${name}_history' AND column_name = 'source_type'),
    'DO 0',
    'ALTER TABLE ${name}_history
        ADD COLUMN source_type text,
        ADD COLUMN at_most_once boolean,
        ADD COLUMN started_at bigint,
        ADD COLUMN node text,
        ADD COLUMN result_codec text,
        ADD COLUMN result longblob,
        ADD COLUMN dead_reason text,
        ADD COLUMN last_error text');
PREPARE txqueue_step FROM @txqueue_step;
EXECUTE txqueue_step;

SET @txqueue_step = if(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = database() AND table_name = '${name}_nudge' AND column_name = 'debounce_key'),
    'DO 0',
    'ALTER TABLE ${name}_nudge ADD COLUMN debounce_key varbinary(2048)');
PREPARE txqueue_step FROM @txqueue_step;
EXECUTE txqueue_step;

-- A group has a row here while it is paused or has spent permits.
CREATE TABLE IF NOT EXISTS ${name}_queue_group (
    queue        varbinary(600)  NOT NULL,
    group_key    varbinary(2048) NOT NULL,
    paused_until bigint NOT NULL,
    -- The time up to which its rate has been spent.
    rate_spent   bigint NOT NULL,
    expires_at   bigint NOT NULL,
    PRIMARY KEY (queue, group_key),
    INDEX queue_group_expiry (expires_at)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- A notice of a dead letter is found by the letter's id, which is also its payload.
UPDATE ${name}_message FORCE INDEX (message_shelf) SET dedup_key = payload WHERE queue LIKE 'txqueue.dead.%';

DEALLOCATE PREPARE txqueue_step;
SET @txqueue_step = NULL;
