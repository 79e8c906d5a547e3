-- Set where dedup_key is a debounce key, as in message.
ALTER TABLE history ADD COLUMN IF NOT EXISTS debounce_by bigint;

CREATE INDEX IF NOT EXISTS history_dedup ON history (dedup_key, queue, id);

-- The step of a workflow in which it failed.
ALTER TABLE attempt ADD COLUMN IF NOT EXISTS step exact_text;

CREATE INDEX IF NOT EXISTS attempt_latest ON attempt (message_id DESC, id DESC);

-- The settings of the queues that it listens to.
ALTER TABLE node ADD COLUMN IF NOT EXISTS settings exact_text;

-- How often listeners were called, and the microseconds that they took.
ALTER TABLE throughput ADD COLUMN IF NOT EXISTS calls bigint;
ALTER TABLE throughput ADD COLUMN IF NOT EXISTS call_time bigint;
