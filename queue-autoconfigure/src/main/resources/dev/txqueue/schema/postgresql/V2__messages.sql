-- Only columns that may be null are added, so no table is rewritten, and nodes of version 1 go on working.

ALTER TABLE message
    -- The class from which the type name was derived.
    ADD COLUMN source_type text,
    -- Which feature is told how the message ends, a colon, and what that feature needs to know.
    ADD COLUMN watcher text,
    -- Set where dedup_key is a debounce key: when the longest wait is over.
    ADD COLUMN debounce_by bigint;

ALTER TABLE nudge ADD COLUMN debounce_key text COLLATE "C";

-- A group has a row here while it is paused or has spent permits.
CREATE TABLE queue_group (
    paused_until bigint NOT NULL,
    -- The time up to which its rate has been spent.
    rate_spent   bigint NOT NULL,
    expires_at   bigint NOT NULL,
    queue        text COLLATE "C" NOT NULL,
    group_key    text COLLATE "C" NOT NULL,
    PRIMARY KEY (queue, group_key)
);
CREATE INDEX queue_group_expiry ON queue_group (expires_at);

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

-- The current send has more parameters, and beside this one every call would be ambiguous.
DROP FUNCTION send(text, text, text, text, jsonb, interval, timestamptz, interval, text, text, text, text, boolean);
