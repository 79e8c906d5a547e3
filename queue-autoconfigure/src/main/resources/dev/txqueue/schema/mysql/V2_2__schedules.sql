-- DDL commits as it goes, so the script can be run again after an interruption.

-- What each schedule sends, and when. Applications write this table, and ticks only lock it.
CREATE TABLE IF NOT EXISTS ${name}_schedule_rule (
    id           bigint  NOT NULL AUTO_INCREMENT,
    -- When it got its timing or was removed, and the time before which its ticks fell while it was paused or off.
    changed_at   bigint  NOT NULL DEFAULT 0,
    resumed_at   bigint  NOT NULL DEFAULT 0,
    from_at      bigint,
    until_at     bigint,
    ttl          bigint,
    -- The bytes of the payload and headers.
    size         bigint  NOT NULL DEFAULT 0,
    -- Of a listener's schedule: when a node last confirmed it, its application, and whether a version without it has run since.
    declared_at  bigint  NOT NULL DEFAULT 0,
    declared_by  text,
    switched_off boolean NOT NULL DEFAULT FALSE,
    -- A row is made as a removed one, so that there is something to lock.
    removed      boolean NOT NULL DEFAULT TRUE,
    paused       boolean NOT NULL DEFAULT FALSE,
    to_topic     boolean NOT NULL DEFAULT FALSE,
    at_most_once boolean NOT NULL DEFAULT FALSE,
    destination  varbinary(600) NOT NULL,
    name         varbinary(2048) NOT NULL,
    kind         varchar(16) NOT NULL DEFAULT 'CRON',
    expression   varchar(512) NOT NULL DEFAULT '-',
    zone         text,
    priority     varchar(16),
    ordering_key varbinary(2048),
    group_key    varbinary(2048),
    type         text,
    source_type  text,
    codec        text,
    headers      longtext,
    payload      longblob,
    -- An upsert locks a gap of any other unique index.
    PRIMARY KEY (destination, name),
    KEY schedule_id (id),
    KEY schedule_name (name, destination)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

-- Where each schedule has got to. The largest bigint stands for never.
CREATE TABLE IF NOT EXISTS ${name}_schedule_state (
    id          bigint  NOT NULL PRIMARY KEY,
    -- The changed_at for which next_at holds.
    counts_from bigint  NOT NULL,
    next_at     bigint  NOT NULL,
    visit_at    bigint  NOT NULL,
    awaits_end  boolean NOT NULL,
    -- When the last run was sent, or 0.
    ran_at      bigint  DEFAULT 0 NOT NULL,
    -- The messages of the last run, with commas between them.
    run_ids     mediumtext NOT NULL,
    KEY schedule_visit (visit_at, id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

-- Notes that a schedule has changed or its run has ended.
CREATE TABLE IF NOT EXISTS ${name}_schedule_note (
    id          bigint  NOT NULL AUTO_INCREMENT PRIMARY KEY,
    schedule_id bigint  NOT NULL,
    noted_at    bigint  NOT NULL,
    run_ended   boolean NOT NULL,
    KEY schedule_noted (schedule_id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

-- Nodes of version 1 lose their table before it is read, so that they cannot send a tick that new nodes would repeat.
-- An earlier run of this script may have renamed it, or dropped it too.
SET @txqueue_step = CASE
    WHEN EXISTS (SELECT 1 FROM information_schema.tables WHERE table_schema = database() AND table_name = '${name}_schedule_v1')
        THEN 'DO 0'
    WHEN EXISTS (SELECT 1 FROM information_schema.tables WHERE table_schema = database() AND table_name = '${name}_schedule')
        THEN 'RENAME TABLE ${name}_schedule TO ${name}_schedule_v1'
    ELSE 'CREATE TABLE ${name}_schedule_v1 (
        queue varbinary(600) NOT NULL PRIMARY KEY, expression text, zone text, next_at bigint, declared_at bigint, message_id bigint)'
END;
PREPARE txqueue_step FROM @txqueue_step;
EXECUTE txqueue_step;
DEALLOCATE PREPARE txqueue_step;
SET @txqueue_step = NULL;

INSERT INTO ${name}_schedule_rule (destination, name, removed, expression, zone, declared_at)
SELECT queue, 'txqueue.listener', FALSE, expression, zone, declared_at FROM ${name}_schedule_v1
WHERE queue NOT IN (SELECT destination FROM ${name}_schedule_rule);

INSERT INTO ${name}_schedule_state (id, counts_from, next_at, visit_at, awaits_end, run_ids)
SELECT r.id, 0, s.next_at, s.next_at, FALSE, CASE WHEN s.message_id = 0 THEN '' ELSE concat('', s.message_id) END
FROM ${name}_schedule_v1 s JOIN ${name}_schedule_rule r ON r.destination = s.queue
WHERE r.id NOT IN (SELECT id FROM ${name}_schedule_state);

DROP TABLE ${name}_schedule_v1;
