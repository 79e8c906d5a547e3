-- Only columns that may be null are added, so nodes of version 1 go on working.
-- DDL commits as it goes, so the script can be run again after an interruption. MySQL has no ADD COLUMN IF NOT EXISTS.

-- source_type: the class from which the type name was derived.
-- watcher: which feature is told how the message ends, a colon, and what that feature needs to know.
SET @txqueue_step = if(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = database() AND table_name = '${name}_message' AND column_name = 'source_type'),
    'DO 0',
    'ALTER TABLE ${name}_message
        ADD COLUMN source_type text,
        ADD COLUMN watcher text');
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

-- A notice of a dead letter is found by the letter's id, which is also its payload.
UPDATE ${name}_message FORCE INDEX (message_shelf) SET dedup_key = payload WHERE queue LIKE 'txqueue.dead.%';

DEALLOCATE PREPARE txqueue_step;
SET @txqueue_step = NULL;
