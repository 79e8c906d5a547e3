-- Statements for MySQL and MariaDB.
-- InnoDB locks what it scans, and scans a small table whole, so whatever locks several rows names its index. A DELETE
-- takes that hint only in its multiple-table form. It must also name a column outside the index, if only in a condition
-- that is always true: otherwise a scan of the whole index satisfies the hint, and waits for uncommitted inserts.
-- An ORDER BY leaves out the columns that WHERE fixes, which for a varbinary could cause a filesort. In a correlated
-- subquery it names them, or MySQL sorts the whole key.
-- ${latest} lets a statement lock rows that are newer than the snapshot, where innodb_snapshot_isolation would not.

-- name: limit-waits
-- A node that freezes or is cut off in mid-transaction must not keep its locks.
SET @txqueue_idle = @@SESSION.wait_timeout, @txqueue_write = @@SESSION.net_write_timeout,
    @txqueue_lock = @@SESSION.innodb_lock_wait_timeout,
    SESSION wait_timeout = 10, SESSION net_write_timeout = 10, SESSION innodb_lock_wait_timeout = 5

-- name: restore-waits
SET SESSION wait_timeout = @txqueue_idle, SESSION net_write_timeout = @txqueue_write,
    SESSION innodb_lock_wait_timeout = @txqueue_lock, @txqueue_idle = NULL, @txqueue_write = NULL, @txqueue_lock = NULL

-- Statements that carry a payload. Drivers escape bytes to twice their length, which would not fit 8 MiB into
-- MariaDB's default max_allowed_packet.

-- name: insert-message
INSERT INTO ${t}message (enqueued_at, due_at, expires_at, died_at, dead_reason, state, priority, tier, at_most_once,
                         wants_reply, size, queue, type, source_type, codec, ordering_key, group_key, dedup_key, watcher,
                         debounce_by, headers, payload)
VALUES (:now, :due, :expires, :died, :reason, :state, :priority, :priority, :atMostOnce,
        :wantsReply, :size, :queue, :type, :sourceType, :codec, :orderingKey, :group, :key, :watcher,
        :debounceBy, :headers, FROM_BASE64(:payload))

-- name: insert-reply
INSERT INTO ${t}reply (request_id, expires_at, failure, codec, payload)
VALUES (:id, :expires, :failure, :codec, FROM_BASE64(:payload))

-- name: insert-history
INSERT INTO ${t}history (id, enqueued_at, due_at, started_at, ended_at, keep_until, attempts, priority, at_most_once, queue,
                         node, type, source_type, codec, ordering_key, group_key, dedup_key, headers, payload,
                         result_codec, result, debounce_by)
VALUES (:id, :enqueued, :due, :started, :ended, :keepUntil, :attempts, :priority, :atMostOnce, :queue,
        :node, :type, :sourceType, :codec, :orderingKey, :group, :dedupKey, :headers, FROM_BASE64(:payload),
        :resultCodec, FROM_BASE64(:result), :debounceBy)

-- Statements that may run in the application's transaction, at any isolation

-- name: ensure-dedup-key
-- A transaction sees the latest version of a row that it has changed, whatever its snapshot. Hence the microsecond.
${latest}INSERT INTO ${t}dedup (queue, dedup_key, message_id, expires_at) VALUES (:queue, :key, 0, :expires)
ON DUPLICATE KEY UPDATE expires_at = expires_at ^ 1

-- name: expire-dedup-key
${latest}UPDATE ${t}dedup SET expires_at = 0 WHERE queue = :queue AND dedup_key = :key

-- name: assign-dedup-key
${latest}UPDATE ${t}dedup SET message_id = :id, expires_at = :expires WHERE queue = :queue AND dedup_key = :key

-- name: free-dedup-key
${latest}DELETE FROM ${t}dedup WHERE queue = :queue AND dedup_key = :key AND message_id = :id

-- name: lock-message
${latest}SELECT ${row-columns} FROM ${t}message WHERE id = :id FOR UPDATE

-- name: delete-messages
${latest}DELETE m FROM ${t}message m FORCE INDEX (PRIMARY) WHERE m.id IN (:ids) AND m.attempts >= 0

-- name: ack-messages
${latest}DELETE m FROM ${t}message m FORCE INDEX (PRIMARY) WHERE m.id IN (:ids) AND m.lease_token = :token

-- Leasing

-- name: survey-tier
SELECT queue, tier, due_at, id, size FROM ${t}message FORCE INDEX (message_shelf)
WHERE queue = :queue AND shelf = :tier AND shelf_due <= :now
  AND (shelf_due > :afterDue OR (shelf_due = :afterDue AND id > :afterId))
ORDER BY shelf_due, id LIMIT :limit

-- name: try-lock-messages
SELECT ${row-columns} FROM ${t}message FORCE INDEX (PRIMARY) WHERE id IN (:ids) FOR UPDATE SKIP LOCKED

-- name: try-lock-dedup-key
${latest}SELECT message_id FROM ${t}dedup WHERE queue = :queue AND dedup_key = :key FOR UPDATE SKIP LOCKED

-- name: delete-leases
DELETE l FROM ${t}lease l FORCE INDEX (PRIMARY) WHERE l.token IN (:tokens) AND l.leased_at > 0

-- name: leased-ids
SELECT id FROM ${t}message FORCE INDEX (message_shelf)
WHERE queue = (SELECT queue FROM ${t}lease WHERE token = :token) AND shelf = 4 AND lease_token = :token

-- name: count-running
SELECT count(*) FROM ${t}message FORCE INDEX (message_shelf) WHERE queue = :queue AND shelf = 4

-- name: sweep
SELECT EXISTS (SELECT 1 FROM ${t}lease WHERE expires_at <= :now),
       EXISTS (SELECT 1 FROM ${t}message FORCE INDEX (message_expiry) WHERE stale_at <= :now),
       ${schedule-sweep-columns}

-- name: heads
-- The first waiting entry of each tier; tier 4 is the queue's nudges. A LIMIT keeps a derived table from being merged.
SELECT m.queue, m.tier, m.due_at, m.id FROM (
    SELECT (SELECT h.id FROM ${t}message h FORCE INDEX (message_shelf) WHERE h.queue = q.name AND h.shelf = t.tier
            ORDER BY h.queue, h.shelf, h.shelf_due, h.id LIMIT 1) AS id
    FROM JSON_TABLE(:queues, '$[*]' COLUMNS (name varbinary(600) PATH '$')) q
    STRAIGHT_JOIN (SELECT 0 AS tier UNION ALL SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3) t
    WHERE (SELECT h.shelf FROM ${t}message h FORCE INDEX (message_shelf) WHERE h.queue = q.name
           ORDER BY h.queue, h.shelf LIMIT 1) < 4
    LIMIT 1000000) head
STRAIGHT_JOIN ${t}message m FORCE INDEX (PRIMARY) ON m.id = head.id
UNION ALL SELECT name, 4, due_at, 0 FROM (
    SELECT q.name, (SELECT n.due_at FROM ${t}nudge n FORCE INDEX (nudge_due) WHERE n.queue = q.name
                    ORDER BY n.queue, n.due_at LIMIT 1) AS due_at
    FROM JSON_TABLE(:queues, '$[*]' COLUMNS (name varbinary(600) PATH '$')) q LIMIT 1000000) head
WHERE due_at IS NOT NULL

-- name: stale-ids
-- A locking scan would also lock the first message past its range, and a lease would skip that one.
SELECT m.id
FROM (SELECT id FROM ${t}message FORCE INDEX (message_expiry) WHERE stale_at <= :now ORDER BY stale_at LIMIT :limit) stale
STRAIGHT_JOIN ${t}message m FORCE INDEX (PRIMARY) ON m.id = stale.id
WHERE m.stale_at <= :now FOR UPDATE SKIP LOCKED

-- Keys and groups

-- name: lock-successors
-- The message that will be first in the key of each of these, if it is blocked. The derived table locks nothing.
SELECT ${row-columns} FROM (
    SELECT (SELECT m.id FROM ${t}message m FORCE INDEX (message_lane) WHERE m.lane = a.lane AND m.queue = a.queue AND m.id <> a.id
            ORDER BY m.lane, m.queue, m.lane_state, m.lane_priority, m.lane_due, m.id LIMIT 1) AS successor
    FROM ${t}message a FORCE INDEX (PRIMARY) WHERE a.id IN (:ids) LIMIT 1000000) heads
STRAIGHT_JOIN ${t}message FORCE INDEX (PRIMARY) ON id = successor
WHERE lane_state = 3 FOR UPDATE SKIP LOCKED

-- name: read-nudges
SELECT n.id, n.due_at, n.group_key, n.debounce_key, n.workflow_id, (
    SELECT CASE WHEN m.lane_state = 3 THEN m.id END FROM ${t}message m FORCE INDEX (message_lane)
    WHERE m.lane = n.ordering_key AND m.queue = n.queue
    ORDER BY m.lane, m.queue, m.lane_state, m.lane_priority, m.lane_due, m.id LIMIT 1)
FROM ${t}nudge n FORCE INDEX (nudge_due) WHERE n.queue = :queue AND n.due_at BETWEEN :from AND :now
ORDER BY n.due_at LIMIT :limit

-- name: delete-nudges
DELETE n FROM ${t}nudge n FORCE INDEX (PRIMARY) WHERE n.id IN (:ids) AND n.due_at >= 0

-- name: idle-nudges
SELECT id, due_at FROM ${t}nudge n FORCE INDEX (nudge_due)
WHERE queue = :queue AND coalesce(ordering_key, group_key, debounce_key) IS NOT NULL
  AND NOT EXISTS (SELECT 1 FROM ${t}queue_group g WHERE g.queue = n.queue AND g.group_key = n.group_key)
  AND NOT EXISTS (SELECT 1 FROM ${t}message m FORCE INDEX (message_dedup) WHERE m.dedup_key = n.debounce_key AND m.queue = n.queue)
  AND NOT EXISTS (SELECT 1 FROM ${t}message m FORCE INDEX (message_lane)
                  WHERE m.lane = coalesce(n.ordering_key, n.group_key) AND m.queue = n.queue)

-- Rows that are made on first use. INSERT IGNORE would hide other errors too.

-- name: ensure-queue
INSERT INTO ${t}queue (name) VALUES (:queue) ON DUPLICATE KEY UPDATE rate_spent = rate_spent

-- name: ensure-subscription
INSERT INTO ${t}subscription (topic, queue, served_at) VALUES (:topic, :queue, ${now})
ON DUPLICATE KEY UPDATE served_at = served_at

-- Journals and history

-- name: erase-attempts
DELETE a FROM ${t}attempt a FORCE INDEX (PRIMARY) WHERE a.message_id IN (:ids) AND a.ended_at > 0

-- name: erase-log
DELETE l FROM ${t}log_line l FORCE INDEX (PRIMARY) WHERE l.message_id IN (:ids) AND l.logged_at > 0

-- name: erase-progress
DELETE p FROM ${t}progress p FORCE INDEX (PRIMARY) WHERE p.message_id IN (:ids) AND p.done <=> p.done

-- name: delete-history
DELETE h FROM ${t}history h FORCE INDEX (PRIMARY) WHERE h.id IN (:ids) AND h.attempts >= 0

-- name: delete-replies
DELETE r FROM ${t}reply r FORCE INDEX (PRIMARY) WHERE r.request_id IN (:ids) AND r.codec <=> r.codec

-- Inspection

-- name: stats
SELECT ${now} AS now,
       free.ready + (SELECT count(*) FROM (SELECT 1 FROM ${t}message FORCE INDEX (message_shelf)
           WHERE queue = :queue AND shelf IN (0, 1, 2, 3) AND shelf_due <= ${now} LIMIT :cap) m) AS ready,
       free.scheduled + blocked.scheduled + (SELECT count(*) FROM (SELECT 1 FROM ${t}message FORCE INDEX (message_shelf)
           WHERE queue = :queue AND shelf IN (0, 1, 2, 3) AND shelf_due > ${now} LIMIT :cap) m) AS scheduled,
       greatest(0, blocked.n - blocked.scheduled - free.ready - free.scheduled) AS blocked,
       running.n AS running,
       (SELECT count(*) FROM (SELECT 1 FROM ${t}message FORCE INDEX (message_shelf)
           WHERE queue = :queue AND shelf = 6 LIMIT :cap) m) AS dead,
       least(coalesce(free.oldest, ${now}), coalesce(waiting.oldest, ${now})) AS oldest_due,
       running.oldest AS oldest_lease
FROM (
    SELECT count(*) AS n, min(l.leased_at) AS oldest
    FROM ${t}message m FORCE INDEX (message_shelf) LEFT JOIN ${t}lease l ON l.token = m.lease_token
    WHERE m.queue = :queue AND m.shelf = 4
) running, (
    SELECT count(*) AS n, count(CASE WHEN ordering_key IS NULL AND due_at > ${now} THEN 1 END) AS scheduled
    FROM (SELECT ordering_key, due_at FROM ${t}message FORCE INDEX (message_shelf)
          WHERE queue = :queue AND shelf = 5 LIMIT :cap) m
) blocked, (
    -- The first message of a key waits for nothing, even before a worker has unblocked it.
    SELECT count(CASE WHEN due_at <= ${now} THEN 1 END) AS ready, count(CASE WHEN due_at > ${now} THEN 1 END) AS scheduled,
           min(due_at) AS oldest
    FROM (
        SELECT (SELECT CASE WHEN m.lane_state = 3 THEN m.due_at END FROM ${t}message m FORCE INDEX (message_lane)
                WHERE m.lane = k.ordering_key AND m.queue = k.queue
                ORDER BY m.lane, m.queue, m.lane_state, m.lane_priority, m.lane_due, m.id LIMIT 1) AS due_at
        FROM (SELECT DISTINCT queue, ordering_key
              FROM (SELECT queue, ordering_key FROM ${t}nudge FORCE INDEX (nudge_due) WHERE queue = :queue LIMIT :cap) n) k
        -- Without a limit MariaDB merges this table, and loses k when it runs a prepared statement again.
        LIMIT :cap
    ) head
) free, (
    SELECT min(due_at) AS oldest FROM (
        SELECT min(shelf_due) AS due_at FROM ${t}message WHERE queue = :queue AND shelf = 0
        UNION ALL SELECT min(shelf_due) FROM ${t}message WHERE queue = :queue AND shelf = 1
        UNION ALL SELECT min(shelf_due) FROM ${t}message WHERE queue = :queue AND shelf = 2
        UNION ALL SELECT min(shelf_due) FROM ${t}message WHERE queue = :queue AND shelf = 3) head
) waiting

-- name: scan-queue-messages
SELECT ${summary-columns}
FROM ${t}message FORCE INDEX (PRIMARY) WHERE id < :id AND queue = :queue ORDER BY id DESC LIMIT :limit

-- name: scan-running
SELECT ${summary-columns}
FROM ${t}message FORCE INDEX (message_shelf)
WHERE queue = :queue AND shelf = 4 AND shelf_due = 0 AND id > :id ORDER BY id LIMIT :limit

-- name: scan-waiting
SELECT ${summary-columns}
FROM ${t}message FORCE INDEX (message_shelf)
WHERE queue = :queue AND shelf = :tier AND shelf_due <= :until AND (shelf_due > :due OR (shelf_due = :due AND id > :id))
ORDER BY shelf_due, id LIMIT :limit

-- name: scan-blocked
SELECT ${summary-columns}
FROM ${t}message FORCE INDEX (message_shelf)
WHERE queue = :queue AND shelf = 5 AND shelf_due = 0 AND id > :id ORDER BY id LIMIT :limit

-- name: scan-dead
SELECT ${summary-columns}
FROM ${t}message FORCE INDEX (message_shelf)
WHERE queue = :queue AND shelf = 6 AND shelf_due = 0 AND id > :id ORDER BY id LIMIT :limit

-- name: scan-ordering-key
SELECT ${summary-columns}
FROM ${t}message FORCE INDEX (message_lane)
WHERE lane = :key AND queue = :queue AND lane_state < 10
  AND (lane_state > :state OR (lane_state = :state AND lane_priority IS NULL AND lane_due IS NULL AND id > :id))
ORDER BY lane_state, lane_priority, lane_due, id LIMIT :limit

-- name: scan-group
SELECT ${summary-columns}
FROM ${t}message FORCE INDEX (message_lane)
WHERE lane = :key AND queue = :queue AND lane_state >= 10 AND (lane_state > 10 + :state OR (lane_state = 10 + :state AND (
    lane_priority > :priority OR (lane_priority = :priority AND (lane_due > :due OR (lane_due = :due AND id > :id))))))
ORDER BY lane_state, lane_priority, lane_due, id LIMIT :limit

-- name: scan-dedup-key
SELECT ${summary-columns}
FROM ${t}message FORCE INDEX (message_dedup) WHERE dedup_key = :key AND queue = :queue AND id > :id ORDER BY id LIMIT :limit

-- name: scan-queue-history
SELECT ${history-summary-columns}
FROM ${t}history FORCE INDEX (history_queue) WHERE queue = :queue AND id < :id ORDER BY id DESC LIMIT :limit

-- name: held-keys
SELECT id, ordering_key, died_at
FROM (SELECT id, state, ordering_key, died_at FROM ${t}message FORCE INDEX (message_shelf)
      WHERE queue = :queue AND shelf = 6 ORDER BY shelf_due, id LIMIT :cap) letters
WHERE state = 2 ORDER BY id LIMIT :limit

-- name: count-behind-key
SELECT count(*) FROM (SELECT 1 FROM ${t}message FORCE INDEX (message_lane)
                      WHERE lane = :key AND queue = :queue AND lane_state = 3 LIMIT :cap) behind
