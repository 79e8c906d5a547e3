-- Statements for operators. A database's own folder may replace any of them.

-- Scans. Each reads the next :limit entries of one index and filters nothing, so its cost is bounded.
-- "BETWEEN :x AND :x" keeps that column in the sort order, which the primary key then cannot supply.

-- name: summary-columns
id, queue, state, priority, type, ordering_key, group_key, dedup_key, enqueued_at, due_at, attempts, died_at,
debounce_by, dead_reason, last_error, CASE WHEN headers LIKE :headers THEN headers END AS headers

-- name: history-summary-columns
id, queue, keep_until, priority, type, ordering_key, group_key, dedup_key, enqueued_at, due_at, attempts, ended_at,
debounce_by, CASE WHEN headers LIKE :headers THEN headers END AS headers

-- name: scan-messages
SELECT ${summary-columns}
FROM ${t}message WHERE id < :id ORDER BY id DESC LIMIT :limit

-- name: scan-queue-messages
-- The exception: it walks the primary key past other queues, for a purge, which has to visit every row anyway.
SELECT ${summary-columns}
FROM ${t}message WHERE id < :id AND queue = :queue ORDER BY id DESC LIMIT :limit

-- name: scan-running
SELECT ${summary-columns}
FROM ${t}message WHERE queue = :queue AND state = 1 AND id > :id ORDER BY id LIMIT :limit

-- name: scan-waiting
SELECT ${summary-columns}
FROM ${t}message WHERE state = 0 AND queue = :queue AND tier = :tier AND (due_at, id) > (:due, :id) AND due_at <= :until
ORDER BY due_at, id LIMIT :limit

-- name: scan-blocked
SELECT ${summary-columns}
FROM ${t}message WHERE state = 3 AND queue BETWEEN :queue AND :queue AND id > :id ORDER BY queue, id LIMIT :limit

-- name: scan-dead
SELECT ${summary-columns}
FROM ${t}message WHERE dead_reason IS NOT NULL AND queue BETWEEN :queue AND :queue AND id > :id
ORDER BY queue, id LIMIT :limit

-- name: scan-ordering-key
SELECT ${summary-columns}
FROM ${t}message WHERE queue = :queue AND ordering_key = :key AND (state, id) > (:state, :id) ORDER BY state, id LIMIT :limit

-- name: scan-group
SELECT ${summary-columns}
FROM ${t}message WHERE queue = :queue AND group_key = :key AND (state, priority, due_at, id) > (:state, :priority, :due, :id)
ORDER BY state, priority, due_at, id LIMIT :limit

-- name: scan-dedup-key
SELECT ${summary-columns}
FROM ${t}message WHERE queue = :queue AND dedup_key = :key AND id + 0 > :id ORDER BY id + 0 LIMIT :limit

-- name: scan-ids
SELECT id, queue, state, priority, type, ordering_key, group_key, dedup_key, enqueued_at, due_at, attempts, died_at,
       debounce_by, dead_reason, last_error, CASE WHEN headers LIKE :headers THEN headers END AS headers
FROM ${t}message WHERE id IN (:ids) ORDER BY id DESC

-- name: scan-ids-oldest-first
SELECT id, queue, state, priority, type, ordering_key, group_key, dedup_key, enqueued_at, due_at, attempts, died_at,
       debounce_by, dead_reason, last_error, CASE WHEN headers LIKE :headers THEN headers END AS headers
FROM ${t}message WHERE id IN (:ids) ORDER BY id

-- name: scan-history-ids
SELECT ${history-summary-columns}
FROM ${t}history WHERE id IN (:ids) ORDER BY id DESC

-- name: scan-history
SELECT ${history-summary-columns}
FROM ${t}history WHERE id < :id ORDER BY id DESC LIMIT :limit

-- name: scan-queue-history
SELECT ${history-summary-columns}
FROM ${t}history WHERE queue BETWEEN :queue AND :queue AND id < :id ORDER BY queue DESC, id DESC LIMIT :limit

-- Messages

-- name: held-keys
SELECT id, ordering_key, died_at
FROM (SELECT id, state, ordering_key, died_at FROM ${t}message
      WHERE dead_reason IS NOT NULL AND queue BETWEEN :queue AND :queue ORDER BY queue, id LIMIT :cap) letters
WHERE state = 2 ORDER BY id LIMIT :limit

-- name: count-behind-key
SELECT count(*)
FROM (SELECT id FROM ${t}message WHERE queue = :queue AND ordering_key = :key AND state > 2 AND state < 4
      ORDER BY state, id LIMIT :cap) behind

-- name: blocked-group-columns
SELECT id, group_key FROM ${t}message WHERE state = 3 AND queue BETWEEN :queue AND :queue

-- name: group-backlogs
-- From both ends, so that an old backlog does not hide a new one. The last column is how many messages were read.
SELECT group_key, waiting, total
FROM (SELECT group_key, count(*) AS waiting, sum(count(*)) OVER () AS total
      FROM ((${blocked-group-columns} ORDER BY queue, id LIMIT :cap)
            UNION (${blocked-group-columns} ORDER BY queue DESC, id DESC LIMIT :cap)) m
      GROUP BY group_key) g
WHERE group_key IS NOT NULL ORDER BY waiting DESC, group_key LIMIT :limit

-- name: read-message
SELECT * FROM ${t}message WHERE id = :id

-- name: read-letter
SELECT * FROM ${t}message WHERE id = :id AND coalesce(dead_reason, '') <> ''

-- name: read-discarded-letter
SELECT h.*, ended_at AS died_at FROM ${t}history h WHERE id = :id AND dead_reason IS NOT NULL

-- name: read-lease
SELECT node, leased_at FROM ${t}lease WHERE token = :token

-- The cluster

-- name: paused-queues
SELECT name, paused_until FROM ${t}queue WHERE paused_until > ${now}

-- name: insert-node
INSERT INTO ${t}node (name, started_at, seen_at, queues, settings) VALUES (:node, ${now} - :uptime, ${now}, :queues, :settings)

-- name: touch-node
UPDATE ${t}node SET seen_at = ${now} WHERE name = :node AND seen_at > ${now} - :overdue

-- name: delete-node
DELETE FROM ${t}node WHERE name = :node

-- name: nodes
SELECT name, started_at, seen_at, queues FROM ${t}node ORDER BY name

-- name: node-settings
SELECT name, settings FROM ${t}node WHERE name IN (:keys) AND settings IS NOT NULL ORDER BY name

-- name: insert-throughput
INSERT INTO ${t}throughput (step_at, sent, acked, retried, dead, calls, call_time, queue, node)
VALUES (:step, :sent, :acked, :retried, :dead, :calls, :callTime, :queue, :node)

-- name: counted-columns
${t}throughput

-- name: read-throughput
SELECT step_at, sum(sent), sum(acked), sum(retried), sum(dead) FROM ${counted-columns} t
WHERE queue = :queue AND step_at >= :since GROUP BY step_at

-- name: read-rates
SELECT queue, sum(CASE WHEN step_at >= :lately THEN sent END), sum(acked + dead), min(CASE WHEN acked + dead > 0 THEN step_at END),
       sum(calls), sum(call_time)
FROM ${counted-columns} t WHERE step_at >= :since AND step_at < :until GROUP BY queue

-- name: has-sql-sends
-- Only PostgreSQL has them.
SELECT 1 FROM ${t}schema_version WHERE version < 0

-- name: oldest-throughput
SELECT min(step_at) FROM ${t}throughput

-- name: forget-throughput
DELETE FROM ${t}throughput WHERE step_at < :before

-- name: vacuum-blocker
-- Only PostgreSQL has one.
SELECT '' FROM ${t}schema_version WHERE version < 0
