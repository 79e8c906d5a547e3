-- DDL commits as it goes, so the script can be run again after an interruption.

-- The class from which the type name was derived.
ALTER TABLE message ADD COLUMN IF NOT EXISTS source_type exact_text;
-- Which feature is told how the message ends, a colon, and what that feature needs to know.
ALTER TABLE message ADD COLUMN IF NOT EXISTS watcher exact_text;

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
