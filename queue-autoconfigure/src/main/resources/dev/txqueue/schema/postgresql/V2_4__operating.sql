-- Set where dedup_key is a debounce key, as in message.
ALTER TABLE history ADD COLUMN debounce_by bigint;

CREATE INDEX history_dedup ON history (queue, dedup_key, id) WHERE dedup_key IS NOT NULL;
