-- Statements about a message's log, progress and checkpoint for MySQL and MariaDB. See messages.sql for why they differ.

-- name: erase-log-up-to
DELETE l FROM ${t}log_line l FORCE INDEX (PRIMARY) WHERE l.message_id = :id AND l.id <= :last AND l.logged_at > 0

-- name: erase-signals-up-to
DELETE s FROM ${t}workflow_signal s FORCE INDEX (PRIMARY) WHERE s.workflow_id = :id AND s.id <= :last AND s.sent_at > 0

-- name: erase-calls-up-to
DELETE c FROM ${t}workflow_call c FORCE INDEX (PRIMARY)
WHERE c.workflow_id = :id AND c.ended = TRUE AND c.message_id <= :last AND c.codec <=> c.codec
