-- Statements about a message's log, progress and checkpoint for MySQL and MariaDB. See messages.sql for why they differ.

-- name: upsert-progress
INSERT INTO ${t}progress (message_id, done, total) VALUES (:id, :done, :total)
ON DUPLICATE KEY UPDATE done = VALUES(done), total = VALUES(total)

-- name: upsert-checkpoint
INSERT INTO ${t}progress (message_id, codec, checkpoint) VALUES (:id, :codec, FROM_BASE64(:checkpoint))
ON DUPLICATE KEY UPDATE codec = VALUES(codec), checkpoint = VALUES(checkpoint)

-- name: erase-log-up-to
DELETE l FROM ${t}log_line l FORCE INDEX (PRIMARY) WHERE l.message_id = :id AND l.id <= :last AND l.logged_at > 0

-- name: erase-signals-up-to
DELETE s FROM ${t}workflow_signal s FORCE INDEX (PRIMARY) WHERE s.workflow_id = :id AND s.id <= :last AND s.sent_at > 0

-- name: erase-calls-up-to
DELETE c FROM ${t}workflow_call c FORCE INDEX (PRIMARY)
WHERE c.workflow_id = :id AND c.ended = TRUE AND c.message_id <= :last AND c.codec <=> c.codec
