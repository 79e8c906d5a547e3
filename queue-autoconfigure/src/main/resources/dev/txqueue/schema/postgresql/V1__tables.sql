-- TxQueue's tables. Run this with the search_path set to TxQueue's schema.
-- Times are microseconds since 1970 by the database's clock: to_timestamp(t / 1e6) shows one.

-- Order per key rests on ids rising across sessions, so the sequence must not cache.
CREATE SEQUENCE message_id CACHE 1;

-- Every message that has not ended, dead letters included.
CREATE TABLE message (
    id            bigint   NOT NULL DEFAULT nextval('message_id') PRIMARY KEY,
    enqueued_at   bigint   NOT NULL,
    due_at        bigint   NOT NULL,
    expires_at    bigint,
    lease_token   bigint,
    failing_since bigint,
    unknown_since bigint,
    died_at       bigint,
    attempts      integer  NOT NULL DEFAULT 0,
    crashes       smallint NOT NULL DEFAULT 0,
    -- 0 waiting, 1 running, 2 dead and holding its key, 3 blocked, 4 dead. Whatever holds a key sorts before 3.
    state         smallint NOT NULL,
    -- 0 high, 1 normal, 2 low.
    priority      smallint NOT NULL,
    -- The range of message_waiting that it stands in: its priority, or 3 once it is suspected of crashing nodes.
    tier          smallint NOT NULL,
    at_most_once  boolean  NOT NULL,
    wants_reply   boolean  NOT NULL DEFAULT false,
    started       boolean  NOT NULL DEFAULT false,
    cancelled     boolean  NOT NULL DEFAULT false,
    queue         text COLLATE "C" NOT NULL,
    type          text,
    codec         text     NOT NULL,
    ordering_key  text COLLATE "C",
    group_key     text COLLATE "C",
    dedup_key     text COLLATE "C",
    dead_reason   text,
    last_error    text,
    -- A JSON object, with no white space between tokens. Neither this nor the payload is jsonb, which rewrites values.
    headers       text,
    payload       bytea    NOT NULL
) WITH (
    -- Room on its page for a row's leased version, which the WAL then records without the payload and headers.
    fillfactor = 47,
    autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);

-- Each index is partial, so that a message pays only for the features it uses, and each statement has one plan.
CREATE INDEX message_waiting ON message (queue, tier, due_at, id) WHERE state = 0;
CREATE INDEX message_blocked ON message (queue, id) WHERE state = 3;
CREATE INDEX message_dead ON message (queue, id) WHERE dead_reason IS NOT NULL;
CREATE INDEX message_key ON message (queue, ordering_key, state, id) WHERE ordering_key IS NOT NULL;
CREATE INDEX message_group ON message (queue, group_key, state, priority, due_at, id) WHERE group_key IS NOT NULL;
CREATE INDEX message_dedup ON message (queue, dedup_key) WHERE dedup_key IS NOT NULL;
CREATE INDEX message_expiry ON message (expires_at) WHERE expires_at IS NOT NULL AND state IN (0, 3);

-- The messages that one poll took from one queue. Renewals write here, never to a message, so that a
-- REPEATABLE READ listener can still ack. Only message.lease_token says who holds a message.
CREATE TABLE lease (
    token       bigint   NOT NULL PRIMARY KEY,
    leased_at   bigint   NOT NULL,
    expires_at  bigint   NOT NULL,
    duration    bigint   NOT NULL,
    queue       text COLLATE "C" NOT NULL,
    node        text     NOT NULL,
    message_ids bigint[] NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = false);
ALTER TABLE lease ALTER message_ids SET STORAGE EXTERNAL;

-- A note that a key or group may have a message to unblock. It commits with the change that caused it.
CREATE TABLE nudge (
    due_at       bigint NOT NULL,
    id           bigint GENERATED ALWAYS AS IDENTITY (CACHE 100),
    queue        text COLLATE "C" NOT NULL,
    ordering_key text COLLATE "C",
    group_key    text COLLATE "C",
    PRIMARY KEY (queue, due_at, id)
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);

CREATE TABLE dedup (
    message_id bigint NOT NULL,
    expires_at bigint NOT NULL,
    queue      text COLLATE "C" NOT NULL,
    dedup_key  text COLLATE "C" NOT NULL,
    PRIMARY KEY (queue, dedup_key)
);
CREATE INDEX dedup_expiry ON dedup (expires_at);

-- A queue has a row here only once it has been paused or throttled.
CREATE TABLE queue (
    name         text COLLATE "C" NOT NULL PRIMARY KEY,
    paused_until bigint NOT NULL DEFAULT 0,
    -- The time up to which the rate limit has been spent.
    rate_spent   bigint NOT NULL DEFAULT 0
);

CREATE TABLE subscription (
    topic     text COLLATE "C" NOT NULL,
    queue     text COLLATE "C" NOT NULL,
    served_at bigint NOT NULL,
    PRIMARY KEY (topic, queue)
);

CREATE TABLE schedule (
    queue       text COLLATE "C" NOT NULL PRIMARY KEY,
    expression  text   NOT NULL,
    zone        text   NOT NULL,
    next_at     bigint NOT NULL,
    declared_at bigint NOT NULL,
    -- The last run, while which no other is sent.
    message_id  bigint NOT NULL DEFAULT 0
);

CREATE TABLE reply (
    request_id bigint NOT NULL PRIMARY KEY,
    expires_at bigint NOT NULL,
    failure    text,
    codec      text,
    payload    bytea
);
CREATE INDEX reply_expiry ON reply (expires_at);

-- A message's journal is its rows in attempt, log_line and progress.
CREATE TABLE attempt (
    message_id bigint NOT NULL,
    id         bigint GENERATED ALWAYS AS IDENTITY,
    started_at bigint NOT NULL,
    ended_at   bigint NOT NULL,
    node       text   NOT NULL,
    error      text,
    PRIMARY KEY (message_id, id)
);

CREATE TABLE log_line (
    message_id bigint NOT NULL,
    id         bigint GENERATED ALWAYS AS IDENTITY,
    logged_at  bigint NOT NULL,
    line       text   NOT NULL,
    PRIMARY KEY (message_id, id)
);

CREATE TABLE progress (
    message_id bigint NOT NULL PRIMARY KEY,
    done       bigint,
    total      bigint,
    codec      text,
    checkpoint bytea
);

-- Acknowledged messages. Upkeep deletes a row and its journal after keep_until. Without history-retention, only a
-- message with a journal passes through here, empty and already due: its ack's snapshot may not see that journal.
CREATE TABLE history (
    id           bigint   NOT NULL PRIMARY KEY,
    enqueued_at  bigint   NOT NULL,
    due_at       bigint   NOT NULL,
    ended_at     bigint   NOT NULL,
    keep_until   bigint   NOT NULL,
    attempts     integer  NOT NULL,
    priority     smallint NOT NULL,
    queue        text COLLATE "C" NOT NULL,
    type         text,
    codec        text     NOT NULL,
    ordering_key text COLLATE "C",
    group_key    text COLLATE "C",
    dedup_key    text COLLATE "C",
    headers      text,
    payload      bytea    NOT NULL
);
CREATE INDEX history_queue ON history (queue, id);
CREATE INDEX history_expiry ON history (keep_until);

-- Each running application's heartbeat. It is only for show: no lease or schedule depends on it.
CREATE TABLE node (
    name       text COLLATE "C" NOT NULL PRIMARY KEY,
    started_at bigint NOT NULL,
    seen_at    bigint NOT NULL,
    -- The queues that it has listeners for, one to a line.
    queues     text   NOT NULL
);

-- What a node did in the five seconds from step_at, kept for an hour. The queue '' is the sum of all.
CREATE TABLE throughput (
    step_at bigint NOT NULL,
    sent    bigint NOT NULL,
    acked   bigint NOT NULL,
    retried bigint NOT NULL,
    dead    bigint NOT NULL,
    queue   text COLLATE "C" NOT NULL,
    node    text COLLATE "C" NOT NULL,
    PRIMARY KEY (queue, step_at, node)
);
CREATE INDEX throughput_age ON throughput (step_at);

-- Read at start-up, so that a schema applied by hand needs no Flyway history.
CREATE TABLE schema_version (
    version integer NOT NULL PRIMARY KEY,
    -- That of the first version tells this database's messages from another's on a broker.
    origin  bigint  NOT NULL DEFAULT random() * 9e18
);
