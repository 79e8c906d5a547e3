-- Statements that are the same on every database, unless its own folder has one of the same name.
-- The states of a message are listed in the migration.

-- name: now
SELECT ${now}

-- Messages by id. None of these names a state, which would let the planner walk a partial index instead of the key.

-- name: row-columns
-- In the order in which MessageRow reads them.
id, lease_token, state, enqueued_at, due_at, expires_at, failing_since, unknown_since, attempts, crashes, priority, at_most_once,
wants_reply, started, cancelled, queue, ordering_key, group_key, dedup_key, debounce_by, watcher, dead_reason

-- name: message-columns
-- In the order in which StoredMessage reads them.
type, source_type, headers, codec, payload, ${row-columns}

-- name: read-messages
SELECT ${message-columns} FROM ${t}message WHERE id IN (:ids)

-- name: lock-message
SELECT ${row-columns} FROM ${t}message WHERE id = :id FOR UPDATE

-- name: try-lock-messages
SELECT ${row-columns} FROM ${t}message WHERE id IN (:ids) FOR UPDATE SKIP LOCKED

-- name: peek-messages
SELECT ${row-columns} FROM ${t}message WHERE id IN (:ids)

-- name: delete-messages
DELETE FROM ${t}message WHERE id IN (:ids)

-- name: mark-started
UPDATE ${t}message SET started = TRUE WHERE id = :id AND lease_token = :token AND NOT cancelled

-- name: mark-cancelled
UPDATE ${t}message SET cancelled = TRUE WHERE id = :id

-- name: change-message
UPDATE ${t}message
SET lease_token = NULL, state = :state, tier = :tier, due_at = :due, expires_at = :expires, attempts = :attempts,
    crashes = :crashes, started = :started, wants_reply = :wantsReply, failing_since = :failingSince,
    unknown_since = :unknownSince, debounce_by = :debounceBy, died_at = :died, dead_reason = :reason, last_error = :error
WHERE id = :id

-- name: unblock-messages
-- The hint is in a comment that only MySQL and MariaDB read.
UPDATE ${t}message /*! FORCE INDEX (PRIMARY) */ SET state = 0, due_at = greatest(due_at, :now) WHERE id IN (:ids)

-- name: messages-with-key
SELECT ${row-columns} FROM ${t}message /*! FORCE INDEX (message_dedup) */ WHERE dedup_key = :key AND queue = :queue

-- name: messages-with-keys
SELECT ${row-columns} FROM ${t}message /*! FORCE INDEX (message_dedup) */ WHERE dedup_key IN (:keys) AND queue = :queue

-- name: origin
SELECT origin FROM ${t}schema_version WHERE version = 1

-- name: nudge
INSERT INTO ${t}nudge (due_at, queue, ordering_key, group_key, debounce_key)
VALUES (:due, :queue, :orderingKey, :group, :debounceKey)

-- name: has-nudge
SELECT id FROM ${t}nudge /*! FORCE INDEX (nudge_due) */ WHERE queue = :queue AND due_at BETWEEN :from AND :now LIMIT 1

-- name: idle-nudges
SELECT id, due_at FROM ${t}nudge n
WHERE queue = :queue AND coalesce(ordering_key, group_key, debounce_key) IS NOT NULL
  AND NOT EXISTS (SELECT 1 FROM ${t}queue_group g WHERE g.queue = n.queue AND g.group_key = n.group_key)
  AND NOT EXISTS (SELECT 1 FROM ${t}message m WHERE m.queue = n.queue AND m.dedup_key = n.debounce_key)
  AND NOT EXISTS (SELECT 1 FROM ${t}message m WHERE m.queue = n.queue AND m.ordering_key = n.ordering_key)
  AND NOT EXISTS (SELECT 1 FROM ${t}message m WHERE m.queue = n.queue AND m.group_key = n.group_key)

-- name: read-dedup-keys
SELECT dedup_key, message_id, expires_at FROM ${t}dedup WHERE queue = :queue AND dedup_key IN (:keys)

-- name: lock-dedup-key
SELECT message_id FROM ${t}dedup WHERE queue = :queue AND dedup_key = :key FOR UPDATE

-- name: expire-dedup-key
UPDATE ${t}dedup SET expires_at = 0 WHERE queue = :queue AND dedup_key = :key AND expires_at > 0

-- name: try-lock-dedup-key
SELECT message_id FROM ${t}dedup WHERE queue = :queue AND dedup_key = :key FOR UPDATE SKIP LOCKED

-- name: free-dedup-key
DELETE FROM ${t}dedup WHERE queue = :queue AND dedup_key = :key AND message_id = :id

-- name: stale-ids
SELECT id FROM ${t}message WHERE expires_at <= :now AND state IN (0, 3) AND NOT (at_most_once AND started)
ORDER BY expires_at LIMIT :limit FOR UPDATE SKIP LOCKED

-- Leases

-- name: lock-expired-leases
SELECT token, leased_at, node FROM ${t}lease WHERE expires_at <= :now LIMIT :limit FOR UPDATE SKIP LOCKED

-- name: lock-expired-leases-of
SELECT token, leased_at, node FROM ${t}lease WHERE expires_at <= :now AND queue = :queue LIMIT :limit FOR UPDATE SKIP LOCKED

-- name: lock-lease
SELECT token, leased_at, node FROM ${t}lease WHERE token = :token FOR UPDATE

-- name: lock-leases
SELECT token, leased_at, node FROM ${t}lease /*! FORCE INDEX (PRIMARY) */ WHERE token IN (:tokens) ORDER BY token FOR UPDATE

-- name: delete-leases
DELETE FROM ${t}lease WHERE token IN (:tokens)

-- name: delete-lease
DELETE FROM ${t}lease WHERE token = :token

-- name: extend-lease
UPDATE ${t}lease SET expires_at = :now + :duration WHERE token = :token

-- name: move-to-lease
UPDATE ${t}message SET lease_token = :token WHERE id = :id

-- Queues

-- name: lock-queue
SELECT rate_spent FROM ${t}queue WHERE name = :queue FOR UPDATE

-- name: spend-rate
UPDATE ${t}queue SET rate_spent = :spent WHERE name = :queue

-- name: pause
UPDATE ${t}queue SET paused_until = :until WHERE name = :queue

-- Subscriptions

-- name: subscribers
SELECT queue FROM ${t}subscription WHERE topic = :topic ORDER BY queue

-- name: subscriptions
SELECT topic, queue, served_at, ${now} AS now FROM ${t}subscription ORDER BY topic, queue

-- name: serve-subscription
UPDATE ${t}subscription SET served_at = ${now} WHERE topic = :topic AND queue = :queue

-- name: unsubscribe
DELETE FROM ${t}subscription WHERE topic = :topic AND queue = :queue

-- Replies

-- name: insert-reply
INSERT INTO ${t}reply (request_id, expires_at, failure, codec, payload) VALUES (:id, :expires, :failure, :codec, :payload)

-- name: read-replies
SELECT request_id, failure, codec, payload FROM ${t}reply WHERE request_id IN (:ids)

-- name: delete-replies
DELETE FROM ${t}reply WHERE request_id IN (:ids)

-- Journals and history

-- name: insert-attempt
INSERT INTO ${t}attempt (message_id, started_at, ended_at, node, error, step) VALUES (:id, :started, :ended, :node, :error, :step)

-- name: read-attempts
SELECT started_at, ended_at, node, error, step FROM ${t}attempt WHERE message_id = :id ORDER BY id DESC LIMIT :limit

-- name: read-log
SELECT logged_at, line FROM ${t}log_line WHERE message_id = :id ORDER BY id DESC LIMIT :limit

-- name: read-progress
SELECT done, total FROM ${t}progress WHERE message_id = :id AND done IS NOT NULL

-- name: read-checkpoint
SELECT codec, checkpoint FROM ${t}progress WHERE message_id = :id AND checkpoint IS NOT NULL

-- name: erase-attempts
DELETE FROM ${t}attempt WHERE message_id IN (:ids)

-- name: erase-log
DELETE FROM ${t}log_line WHERE message_id IN (:ids)

-- name: erase-progress
DELETE FROM ${t}progress WHERE message_id IN (:ids)

-- name: insert-history
INSERT INTO ${t}history (id, enqueued_at, due_at, started_at, ended_at, keep_until, attempts, priority, at_most_once, queue,
                         node, type, source_type, codec, ordering_key, group_key, dedup_key, headers, payload,
                         result_codec, result, debounce_by)
VALUES (:id, :enqueued, :due, :started, :ended, :keepUntil, :attempts, :priority, :atMostOnce, :queue,
        :node, :type, :sourceType, :codec, :orderingKey, :group, :dedupKey, :headers, :payload,
        :resultCodec, :result, :debounceBy)

-- name: erase-journal-later
-- An empty row that is already due has upkeep erase the message's journal.
INSERT INTO ${t}history (id, enqueued_at, due_at, ended_at, keep_until, attempts, priority, queue, codec, payload)
VALUES (:id, 0, 0, 0, 0, 0, 0, '', '', '')

-- name: keep-letters
-- A negative keep_until hides a discarded letter from operators, and keeps it until its notices have been handled.
INSERT INTO ${t}history (id, enqueued_at, due_at, ended_at, keep_until, attempts, priority, queue, type, source_type, codec,
                         ordering_key, headers, payload, dead_reason, last_error)
SELECT id, enqueued_at, due_at, died_at, -1, attempts, priority, queue, type, source_type, codec,
       ordering_key, headers, payload, dead_reason, last_error
FROM ${t}message /*! FORCE INDEX (PRIMARY) */ WHERE id IN (:ids)

-- name: read-history
SELECT * FROM ${t}history WHERE id = :id AND keep_until > ${now}

-- Retention

-- name: has-old-rows
SELECT CASE WHEN (SELECT min(keep_until) FROM ${t}history) <= ${now} OR (SELECT min(expires_at) FROM ${t}dedup) <= ${now}
              OR (SELECT min(expires_at) FROM ${t}reply) <= ${now}
              OR (SELECT min(expires_at) FROM ${t}queue_group) <= ${now} THEN 1 ELSE 0 END

-- name: old-history
SELECT id FROM ${t}history WHERE keep_until BETWEEN 0 AND :now ORDER BY keep_until LIMIT :limit FOR UPDATE SKIP LOCKED

-- name: unawaited-letters
SELECT id FROM ${t}history h
WHERE keep_until < 0 AND NOT EXISTS (
    SELECT 1 FROM ${t}message notice WHERE notice.dedup_key = concat('', h.id) AND notice.queue = concat('txqueue.dead.', h.queue))
ORDER BY keep_until LIMIT :limit

-- name: delete-history
DELETE FROM ${t}history WHERE id IN (:ids)

-- name: old-dedup-keys
SELECT queue, dedup_key, message_id FROM ${t}dedup WHERE expires_at <= :now ORDER BY expires_at LIMIT :limit FOR UPDATE SKIP LOCKED

-- name: old-replies
SELECT request_id FROM ${t}reply WHERE expires_at <= :now ORDER BY expires_at LIMIT :limit FOR UPDATE SKIP LOCKED
