-- Set where dedup_key is a debounce key, as in message.
ALTER TABLE history ADD COLUMN IF NOT EXISTS debounce_by bigint;

CREATE INDEX IF NOT EXISTS history_dedup ON history (dedup_key, queue, id);
