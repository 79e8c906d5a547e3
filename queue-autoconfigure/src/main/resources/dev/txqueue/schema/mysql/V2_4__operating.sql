-- debounce_by: set where dedup_key is a debounce key, as in message.
SET @txqueue_step = if(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = database() AND table_name = '${name}_history' AND column_name = 'debounce_by'),
    'DO 0',
    'ALTER TABLE ${name}_history ADD COLUMN debounce_by bigint, ADD INDEX history_dedup (dedup_key, queue, id)');
PREPARE txqueue_step FROM @txqueue_step;
EXECUTE txqueue_step;

DEALLOCATE PREPARE txqueue_step;
SET @txqueue_step = NULL;
