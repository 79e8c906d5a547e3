-- Statements that are the same on every database, unless its own file has one of the same name.
-- Each follows a "name:" line. ${t} is the prefix of TxQueue's tables, and ${now} the database's clock in microseconds.
-- The states of a message are listed in the migration.

-- name: now
SELECT ${now}

-- Messages by id. None of these names a state, which would let the planner walk a partial index instead of the key.

-- name: read-message
SELECT id, lease_token, enqueued_at, due_at, expires_at, failing_since, unknown_since, attempts, crashes, priority,
       at_most_once, wants_reply, started, cancelled, type, codec, ordering_key, group_key, dedup_key, headers, payload,
       queue, state, died_at, dead_reason, last_error
FROM ${t}message WHERE id = :id

-- name: lock-message
SELECT id, queue, state, lease_token, due_at, crashes, cancelled, wants_reply, ordering_key, group_key, dedup_key, dead_reason
FROM ${t}message WHERE id = :id FOR UPDATE

-- name: try-lock-messages
SELECT id, queue, state, lease_token, due_at, crashes, cancelled, wants_reply, ordering_key, group_key, dedup_key, dead_reason
FROM ${t}message WHERE id IN (:ids) FOR UPDATE SKIP LOCKED

-- name: peek-messages
SELECT id, queue, state, lease_token, due_at, crashes, cancelled, wants_reply, ordering_key, group_key, dedup_key, dead_reason
FROM ${t}message WHERE id IN (:ids)

-- name: delete-message
DELETE FROM ${t}message WHERE id = :id

-- name: mark-started
UPDATE ${t}message SET started = TRUE WHERE id = :id AND lease_token = :token AND NOT cancelled

-- name: mark-cancelled
UPDATE ${t}message SET cancelled = TRUE WHERE id = :id

-- name: requeue
UPDATE ${t}message
SET state = :state, lease_token = NULL, due_at = :due, attempts = :attempts, started = :started,
    failing_since = :failingSince, unknown_since = :unknownSince
WHERE id = :id

-- name: reclaim
UPDATE ${t}message
SET state = 0, lease_token = NULL, crashes = :crashes, tier = CASE WHEN :suspect THEN 3 ELSE priority END
WHERE id = :id

-- name: bury
UPDATE ${t}message
SET state = :state, lease_token = NULL, attempts = :attempts, started = TRUE, died_at = :now, dead_reason = :reason,
    last_error = :error
WHERE id = :id

-- name: redrive
UPDATE ${t}message
SET state = :state, due_at = :now, attempts = 0, crashes = 0, tier = priority, started = NOT at_most_once,
    wants_reply = FALSE, failing_since = NULL, unknown_since = NULL, died_at = NULL, dead_reason = NULL, last_error = NULL
WHERE id = :id

-- name: origin
SELECT origin FROM ${t}schema_version WHERE version = 1

-- name: nudge
INSERT INTO ${t}nudge (due_at, queue, ordering_key, group_key) VALUES (:due, :queue, :orderingKey, :group)

-- name: read-dedup-key
SELECT message_id, expires_at FROM ${t}dedup WHERE queue = :queue AND dedup_key = :key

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

-- Schedules

-- name: lock-schedule
SELECT queue, expression, zone, next_at, declared_at, message_id FROM ${t}schedule WHERE queue = :queue FOR UPDATE

-- name: save-schedule
UPDATE ${t}schedule SET expression = :expression, zone = :zone, next_at = :next, declared_at = :declared, message_id = :message
WHERE queue = :queue

-- Replies

-- name: insert-reply
INSERT INTO ${t}reply (request_id, expires_at, failure, codec, payload) VALUES (:id, :expires, :failure, :codec, :payload)

-- name: read-replies
SELECT request_id, failure, codec, payload FROM ${t}reply WHERE request_id IN (:ids)

-- name: delete-reply
DELETE FROM ${t}reply WHERE request_id = :id

-- Journals and history

-- name: insert-attempt
INSERT INTO ${t}attempt (message_id, started_at, ended_at, node, error) VALUES (:id, :started, :ended, :node, :error)

-- name: read-attempts
SELECT started_at, ended_at, node, error FROM ${t}attempt WHERE message_id = :id ORDER BY id DESC LIMIT :limit

-- name: insert-log-line
INSERT INTO ${t}log_line (message_id, logged_at, line) VALUES (:id, ${now}, :line)

-- name: read-log
SELECT logged_at, line FROM ${t}log_line WHERE message_id = :id ORDER BY id DESC LIMIT :limit

-- name: insert-progress
INSERT INTO ${t}progress (message_id) VALUES (:id)

-- name: save-progress
UPDATE ${t}progress SET done = :done, total = :total WHERE message_id = :id

-- name: save-checkpoint
UPDATE ${t}progress SET codec = :codec, checkpoint = :checkpoint WHERE message_id = :id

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
INSERT INTO ${t}history (id, enqueued_at, due_at, ended_at, keep_until, attempts, priority, queue, type, codec,
                         ordering_key, group_key, dedup_key, headers, payload)
VALUES (:id, :enqueued, :due, :ended, :keepUntil, :attempts, :priority, :queue, :type, :codec,
        :orderingKey, :group, :dedupKey, :headers, :payload)

-- name: read-history
SELECT * FROM ${t}history WHERE id = :id AND keep_until > ${now}

-- Retention

-- name: has-old-rows
SELECT CASE WHEN (SELECT min(keep_until) FROM ${t}history) <= ${now} OR (SELECT min(expires_at) FROM ${t}dedup) <= ${now}
              OR (SELECT min(expires_at) FROM ${t}reply) <= ${now} THEN 1 ELSE 0 END

-- name: old-history
SELECT id FROM ${t}history WHERE keep_until <= :now ORDER BY keep_until LIMIT :limit FOR UPDATE SKIP LOCKED

-- name: delete-history
DELETE FROM ${t}history WHERE id IN (:ids)

-- name: old-dedup-keys
SELECT queue, dedup_key, message_id FROM ${t}dedup WHERE expires_at <= :now ORDER BY expires_at LIMIT :limit FOR UPDATE SKIP LOCKED

-- name: old-replies
SELECT request_id FROM ${t}reply WHERE expires_at <= :now ORDER BY expires_at LIMIT :limit FOR UPDATE SKIP LOCKED
