-- Only columns that may be null are added, so no table is rewritten, and nodes of version 1 go on working.

ALTER TABLE message
    -- The class from which the type name was derived.
    ADD COLUMN source_type text,
    -- Which feature is told how the message ends, a colon, and what that feature needs to know.
    ADD COLUMN watcher text;

ALTER TABLE history
    ADD COLUMN source_type text,
    ADD COLUMN at_most_once boolean,
    -- The delivery that succeeded, and what its listener returned.
    ADD COLUMN started_at bigint,
    ADD COLUMN node text,
    ADD COLUMN result_codec text,
    ADD COLUMN result bytea,
    -- Of a discarded letter that is kept for its notices.
    ADD COLUMN dead_reason text,
    ADD COLUMN last_error text;

-- A notice of a dead letter is found by the letter's id, which is also its payload.
UPDATE message SET dedup_key = convert_from(payload, 'UTF8') WHERE queue LIKE 'txqueue.dead.%';
