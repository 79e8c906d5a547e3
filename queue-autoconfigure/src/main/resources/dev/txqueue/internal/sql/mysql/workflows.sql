-- Statements about workflows for MySQL and MariaDB. See messages.sql for the hints, ${latest} and FROM_BASE64.

-- name: insert-record
INSERT INTO ${t}workflow_record (workflow_id, lease_token, began_at, recorded_at, due_at, first_call, last_call, calls,
                                 ordinal, occurrence, name, kind, state, type, error, codec, result)
VALUES (:workflow, :token, :began, :recorded, :due, :firstCall, :lastCall, :calls,
        :ordinal, :occurrence, :name, :kind, :state, :type, :error, :codec, FROM_BASE64(:result))

-- name: end-failures
${latest}UPDATE ${t}message SET attempts = 0, crashes = 0, failing_since = NULL, started = TRUE WHERE id = :workflow

-- name: last-entries
-- With max() and GROUP BY, it would read all of each workflow's records.
SELECT ${last-entry-columns} FROM (
    SELECT w.id, (SELECT e.ordinal FROM ${t}workflow_record e FORCE INDEX (PRIMARY) WHERE e.workflow_id = w.id
                  ORDER BY e.workflow_id DESC, e.ordinal DESC LIMIT 1) AS ordinal
    FROM JSON_TABLE(:ids, '$[*]' COLUMNS (id bigint PATH '$')) w LIMIT 1000000) l
STRAIGHT_JOIN ${t}workflow_record r ON r.workflow_id = l.id AND r.ordinal = l.ordinal

-- name: insert-signal
INSERT INTO ${t}workflow_signal (workflow_id, sent_at, name, codec, payload)
VALUES (:workflow, :now, :name, :codec, FROM_BASE64(:payload))

-- name: end-call
${latest}UPDATE ${t}workflow_call SET ended = TRUE, error = :error, codec = :codec, result = FROM_BASE64(:result)
WHERE workflow_id = :workflow AND ended = FALSE AND message_id = :call

-- name: delete-open-call
${latest}DELETE FROM ${t}workflow_call WHERE workflow_id = :workflow AND ended = FALSE AND message_id = :call

-- name: erase-records
DELETE r FROM ${t}workflow_record r FORCE INDEX (PRIMARY) WHERE r.workflow_id IN (:ids) AND r.calls >= 0

-- name: erase-signals
DELETE s FROM ${t}workflow_signal s FORCE INDEX (PRIMARY) WHERE s.workflow_id IN (:ids) AND s.sent_at > 0

-- name: erase-calls
DELETE c FROM ${t}workflow_call c FORCE INDEX (PRIMARY) WHERE c.workflow_id IN (:ids) AND c.ended = TRUE AND c.codec <=> c.codec
