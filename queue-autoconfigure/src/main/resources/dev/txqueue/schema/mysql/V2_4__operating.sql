-- debounce_by: set where dedup_key is a debounce key, as in message.
SET @txqueue_step = if(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = database() AND table_name = '${name}_history' AND column_name = 'debounce_by'),
    'DO 0',
    'ALTER TABLE ${name}_history ADD COLUMN debounce_by bigint, ADD INDEX history_dedup (dedup_key, queue, id)');
PREPARE txqueue_step FROM @txqueue_step;
EXECUTE txqueue_step;

-- step: the step of a workflow in which it failed.
SET @txqueue_step = if(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = database() AND table_name = '${name}_attempt' AND column_name = 'step'),
    'DO 0',
    'ALTER TABLE ${name}_attempt ADD COLUMN step varchar(128)');
PREPARE txqueue_step FROM @txqueue_step;
EXECUTE txqueue_step;

-- settings: those of the queues that it listens to.
SET @txqueue_step = if(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = database() AND table_name = '${name}_node' AND column_name = 'settings'),
    'DO 0',
    'ALTER TABLE ${name}_node ADD COLUMN settings mediumtext');
PREPARE txqueue_step FROM @txqueue_step;
EXECUTE txqueue_step;

-- calls, call_time: how often listeners were called, and the microseconds that they took.
SET @txqueue_step = if(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = database() AND table_name = '${name}_throughput' AND column_name = 'calls'),
    'DO 0',
    'ALTER TABLE ${name}_throughput ADD COLUMN calls bigint, ADD COLUMN call_time bigint');
PREPARE txqueue_step FROM @txqueue_step;
EXECUTE txqueue_step;

DEALLOCATE PREPARE txqueue_step;
SET @txqueue_step = NULL;
