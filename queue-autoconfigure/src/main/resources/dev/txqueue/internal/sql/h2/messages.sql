-- Statements for H2.
-- H2 reads an index in order only if ORDER BY lists its columns from the first, even those that WHERE fixes.
-- FOR UPDATE locks every match before LIMIT applies, so a subquery picks the candidates.

-- name: insert-message
INSERT INTO ${t}message (enqueued_at, due_at, expires_at, died_at, dead_reason, state, priority, tier, at_most_once,
                         wants_reply, size, queue, type, source_type, codec, ordering_key, group_key, dedup_key, watcher,
                         debounce_by, headers, payload)
VALUES (:now, :due, :expires, :died, :reason, :state, :priority, :priority, :atMostOnce,
        :wantsReply, :size, :queue, :type, :sourceType, :codec, :orderingKey, :group, :key, :watcher,
        :debounceBy, :headers, :payload)

-- name: insert-dedup-key
INSERT INTO ${t}dedup (queue, dedup_key, message_id, expires_at) VALUES (:queue, :key, 0, 0)

-- Leasing

-- name: ack-messages
DELETE FROM ${t}message WHERE id IN (:ids) AND lease_token = :token

-- name: survey-tier
SELECT queue, tier, due_at, id, size FROM ${t}message USE INDEX (message_state)
WHERE queue = :queue AND state = 0 AND tier = :tier AND due_at BETWEEN :afterDue AND :now
  AND (due_at > :afterDue OR id > :afterId)
ORDER BY queue, state, tier, due_at, id LIMIT :limit

-- name: leased-ids
SELECT id FROM ${t}message
WHERE queue = (SELECT queue FROM ${t}lease WHERE token = :token) AND state = 1 AND lease_token = :token

-- name: count-running
SELECT count(*) FROM ${t}message WHERE queue = :queue AND state = 1

-- name: sweep
SELECT EXISTS (SELECT 1 FROM ${t}lease WHERE expires_at <= :now),
       EXISTS (SELECT 1 FROM ${t}message
               WHERE expires_at BETWEEN 0 AND :now AND state IN (0, 3) AND NOT (at_most_once AND started)),
       ${schedule-sweep-columns}

-- name: heads
-- The first waiting entry of each tier; tier 4 is the queue's nudges. An outer join is read in the order given.
-- Under IGNORECASE, only a cast to the domain keeps a name exact in a derived table.
SELECT m.queue, m.tier, m.due_at, m.id
FROM (SELECT q.name, t.tier FROM UNNEST(CAST(:queues AS varchar ARRAY)) q (name), (VALUES 0, 1, 2, 3) t (tier)) wanted
LEFT JOIN ${t}message m ON m.id = (
    SELECT h.id FROM ${t}message h USE INDEX (message_state)
    WHERE h.queue = CAST(wanted.name AS ${t}exact_text) AND h.state = 0 AND h.tier = wanted.tier
    ORDER BY h.queue, h.state, h.tier, h.due_at, h.id LIMIT 1)
WHERE m.id IS NOT NULL
UNION ALL SELECT name, 4, due_at, 0 FROM (
    SELECT q.name, (SELECT n.due_at FROM ${t}nudge n WHERE n.queue = CAST(q.name AS ${t}exact_text)
                    ORDER BY n.queue, n.due_at LIMIT 1) AS due_at
    FROM UNNEST(CAST(:queues AS varchar ARRAY)) q (name)) head
WHERE due_at IS NOT NULL

-- name: stale-ids
SELECT id FROM ${t}message
WHERE id IN (SELECT id FROM ${t}message
             WHERE expires_at BETWEEN 0 AND :now AND state IN (0, 3) AND NOT (at_most_once AND started)
             ORDER BY expires_at LIMIT :limit)
  AND state IN (0, 3)
FOR UPDATE SKIP LOCKED

-- Keys and groups

-- name: lock-successors
-- The message that will be first in the key of each of these, if it is blocked.
SELECT ${row-columns} FROM ${t}message
WHERE id IN (SELECT (SELECT m.id FROM ${t}message m USE INDEX (message_key)
                     WHERE m.ordering_key = a.ordering_key AND m.queue = a.queue AND m.id <> a.id
                     ORDER BY m.ordering_key, m.queue, m.state, m.id LIMIT 1)
             FROM ${t}message a WHERE a.id IN (:ids))
  AND state = 3
FOR UPDATE SKIP LOCKED

-- name: read-nudges
SELECT n.id, n.due_at, n.group_key, n.debounce_key, n.workflow_id, (
    SELECT CASE WHEN m.state = 3 THEN m.id END FROM ${t}message m USE INDEX (message_key)
    WHERE m.ordering_key = n.ordering_key AND m.queue = n.queue ORDER BY m.ordering_key, m.queue, m.state, m.id LIMIT 1)
FROM ${t}nudge n WHERE n.queue = :queue AND n.due_at BETWEEN :from AND :now ORDER BY n.queue, n.due_at LIMIT :limit

-- name: delete-nudges
DELETE FROM ${t}nudge WHERE id IN (:ids)

-- Rows that are made on first use. Where two race, H2 runs the loser's MERGE again, but would fail an INSERT.

-- name: ensure-queue
MERGE INTO ${t}queue (name) KEY (name) VALUES (:queue)

-- name: ensure-subscription
MERGE INTO ${t}subscription (topic, queue, served_at) KEY (topic, queue)
SELECT :topic, :queue, ${now} WHERE NOT EXISTS (SELECT 1 FROM ${t}subscription WHERE topic = :topic AND queue = :queue)

-- Retention

-- name: old-history
SELECT id FROM ${t}history
WHERE id IN (SELECT id FROM ${t}history WHERE keep_until BETWEEN 0 AND :now ORDER BY keep_until LIMIT :limit)
FOR UPDATE SKIP LOCKED

-- name: old-dedup-keys
SELECT queue, dedup_key, message_id FROM ${t}dedup
WHERE _ROWID_ IN (SELECT _ROWID_ FROM ${t}dedup WHERE expires_at <= :now ORDER BY expires_at LIMIT :limit)
FOR UPDATE SKIP LOCKED

-- name: old-replies
SELECT request_id FROM ${t}reply
WHERE request_id IN (SELECT request_id FROM ${t}reply WHERE expires_at <= :now ORDER BY expires_at LIMIT :limit)
FOR UPDATE SKIP LOCKED

-- Inspection

-- name: stats
SELECT ${now} AS now,
       count(*) FILTER (WHERE is_free AND is_due) AS ready,
       count(*) FILTER (WHERE NOT is_due AND (is_free OR state = 3 AND ordering_key IS NULL)) AS scheduled,
       count(*) FILTER (WHERE state = 3 AND NOT is_free AND (ordering_key IS NOT NULL OR is_due)) AS blocked,
       count(*) FILTER (WHERE state = 1) AS running,
       count(*) FILTER (WHERE state IN (2, 4)) AS dead,
       min(due_at) FILTER (WHERE is_free) AS oldest_due,
       min(leased_at) AS oldest_lease
FROM (
    -- It reads the whole queue. The first message of a key waits for nothing, even before a worker has unblocked it.
    SELECT m.state, m.due_at, m.ordering_key, l.leased_at, m.due_at <= clock.now AS is_due,
           CASE WHEN m.state = 3 AND m.ordering_key IS NOT NULL THEN m.id = (
               SELECT k.id FROM ${t}message k USE INDEX (message_key)
               WHERE k.ordering_key = m.ordering_key AND k.queue = m.queue
               ORDER BY k.ordering_key, k.queue, k.state, k.id LIMIT 1) ELSE m.state = 0 END AS is_free
    FROM (VALUES (${now})) clock (now)
    LEFT JOIN ${t}message m ON m.queue = :queue LEFT JOIN ${t}lease l ON l.token = m.lease_token
) messages
