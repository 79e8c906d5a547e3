-- DDL commits as it goes, so the script can be run again after an interruption.

-- The class from which the type name was derived.
ALTER TABLE message ADD COLUMN IF NOT EXISTS source_type exact_text;
-- Which feature is told how the message ends, a colon, and what that feature needs to know.
ALTER TABLE message ADD COLUMN IF NOT EXISTS watcher exact_text;
-- Set where dedup_key is a debounce key: when the longest wait is over.
ALTER TABLE message ADD COLUMN IF NOT EXISTS debounce_by bigint;

ALTER TABLE nudge ADD COLUMN IF NOT EXISTS debounce_key exact_text;

-- A group has a row here while it is paused or has spent permits.
CREATE TABLE IF NOT EXISTS queue_group (
    queue        exact_text NOT NULL,
    group_key    exact_text NOT NULL,
    paused_until bigint NOT NULL,
    -- The time up to which its rate has been spent.
    rate_spent   bigint NOT NULL,
    expires_at   bigint NOT NULL,
    PRIMARY KEY (queue, group_key)
);
CREATE INDEX IF NOT EXISTS queue_group_expiry ON queue_group (expires_at);

ALTER TABLE history ADD COLUMN IF NOT EXISTS source_type exact_text;
ALTER TABLE history ADD COLUMN IF NOT EXISTS at_most_once boolean;
-- The delivery that succeeded, and what its listener returned.
ALTER TABLE history ADD COLUMN IF NOT EXISTS started_at bigint;
ALTER TABLE history ADD COLUMN IF NOT EXISTS node exact_text;
ALTER TABLE history ADD COLUMN IF NOT EXISTS result_codec exact_text;
ALTER TABLE history ADD COLUMN IF NOT EXISTS result varbinary;
-- Of a discarded letter that is kept for its notices.
ALTER TABLE history ADD COLUMN IF NOT EXISTS dead_reason exact_text;
ALTER TABLE history ADD COLUMN IF NOT EXISTS last_error exact_text;

-- A notice of a dead letter is found by the letter's id, which is also its payload.
UPDATE message SET dedup_key = utf8tostring(payload) WHERE queue LIKE 'txqueue.dead.%';
