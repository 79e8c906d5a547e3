-- Statements about workflows. 

-- Records

-- name: record-columns
-- In the order in which RecordEntry reads them. A result of more than :bytes is left out, and only its size is given.
ordinal, lease_token, name, occurrence, kind, type, began_at, state, recorded_at, due_at, first_call, last_call, calls,
codec, CASE WHEN octet_length(result) <= :bytes THEN result END, error, forgotten,
CASE WHEN octet_length(result) > :bytes THEN octet_length(result) ELSE 0 END

-- name: read-records
SELECT ${record-columns} FROM ${t}workflow_record WHERE workflow_id = :workflow AND ordinal BETWEEN :first AND :last
ORDER BY ordinal

-- name: insert-record
INSERT INTO ${t}workflow_record (workflow_id, lease_token, began_at, recorded_at, due_at, first_call, last_call, calls,
                                 ordinal, occurrence, name, kind, state, type, error, codec, result)
VALUES (:workflow, :token, :began, :recorded, :due, :firstCall, :lastCall, :calls,
        :ordinal, :occurrence, :name, :kind, :state, :type, :error, :codec, :result)

-- name: end-failures
UPDATE ${t}message SET attempts = 0, crashes = 0, failing_since = NULL, started = TRUE WHERE id = :workflow

-- name: last-entry-columns
-- The last says whether the signal has come, or all the calls have ended. Calls mostly end in order, so it looks from the back.
-- Unless the order names the workflow, MySQL sorts all of its calls.
r.workflow_id, r.ordinal, r.state, r.due_at,
CASE WHEN r.state <> 'WAITING' OR r.kind = 'SLEEP' THEN FALSE
     WHEN r.kind = 'SIGNAL' THEN (
         SELECT s.id FROM ${t}workflow_signal s
         WHERE s.workflow_id = r.workflow_id AND s.name = r.name AND s.sent_at <= r.due_at LIMIT 1) IS NOT NULL
     ELSE (
         SELECT c.message_id FROM ${t}workflow_call c
         WHERE c.workflow_id = r.workflow_id AND c.ended = FALSE AND c.message_id BETWEEN r.first_call AND r.last_call
         ORDER BY c.workflow_id DESC, c.message_id DESC LIMIT 1) IS NULL END

-- name: last-entries
SELECT ${last-entry-columns}
FROM (SELECT workflow_id, max(ordinal) AS ordinal FROM ${t}workflow_record WHERE workflow_id IN (:ids) GROUP BY workflow_id) l
JOIN ${t}workflow_record r ON r.workflow_id = l.workflow_id AND r.ordinal = l.ordinal

-- name: forget-failure
UPDATE ${t}workflow_record SET forgotten = TRUE WHERE workflow_id = :workflow AND ordinal = :ordinal

-- name: nudge-workflow
INSERT INTO ${t}nudge (due_at, queue, workflow_id) VALUES (:due, :queue, :workflow)

-- Signals

-- name: insert-signal
INSERT INTO ${t}workflow_signal (workflow_id, sent_at, name, codec, payload) VALUES (:workflow, :now, :name, :codec, :payload)

-- name: first-signal
SELECT id, codec, payload FROM ${t}workflow_signal WHERE workflow_id = :workflow AND name = :name AND sent_at <= :until
ORDER BY id LIMIT 1

-- name: delete-signal
DELETE FROM ${t}workflow_signal WHERE workflow_id = :workflow AND name = :name AND id = :signal

-- Calls

-- name: insert-call
INSERT INTO ${t}workflow_call (workflow_id, message_id, ended) VALUES (:workflow, :call, FALSE)

-- name: end-call
UPDATE ${t}workflow_call SET ended = TRUE, error = :error, codec = :codec, result = :result
WHERE workflow_id = :workflow AND ended = FALSE AND message_id = :call

-- name: delete-open-call
DELETE FROM ${t}workflow_call WHERE workflow_id = :workflow AND ended = FALSE AND message_id = :call

-- name: read-calls
SELECT message_id, ended, error, codec, result FROM ${t}workflow_call
WHERE workflow_id = :workflow AND ended = :ended AND message_id BETWEEN :from AND :to ORDER BY message_id LIMIT :limit

-- name: call-sizes
SELECT coalesce(octet_length(result), octet_length(error), 0) FROM ${t}workflow_call
WHERE workflow_id = :workflow AND ended = TRUE AND message_id BETWEEN :from AND :to ORDER BY message_id LIMIT :limit

-- name: calls-to-cancel
-- A running call stays open after its cancel, and must not fill the page.
SELECT c.workflow_id, c.message_id FROM ${t}workflow_call c
WHERE c.workflow_id IN (:ids) AND c.ended = FALSE
  AND (SELECT m.id FROM ${t}message m WHERE m.id = c.message_id AND NOT m.cancelled AND m.dead_reason IS NULL) IS NOT NULL
LIMIT :limit

-- Erasure

-- name: workflows-with-rows
-- In the order in which ErasurePage reads them. A workflow has a limited number of records.
SELECT DISTINCT workflow_id, 'records', 0, 0 FROM ${t}workflow_record WHERE workflow_id IN (:ids)
UNION ALL SELECT workflow_id, 'signals', count(*), max(id) FROM (
    SELECT workflow_id, id FROM ${t}workflow_signal WHERE workflow_id IN (:ids) ORDER BY workflow_id, id LIMIT :limit
) signals GROUP BY workflow_id
UNION ALL SELECT workflow_id, 'calls', count(*), max(message_id) FROM (
    SELECT workflow_id, message_id FROM ${t}workflow_call WHERE workflow_id IN (:ids) AND ended = TRUE
    ORDER BY workflow_id, ended, message_id LIMIT :limit
) calls GROUP BY workflow_id

-- name: erase-records
DELETE FROM ${t}workflow_record WHERE workflow_id IN (:ids)

-- name: erase-signals
DELETE FROM ${t}workflow_signal WHERE workflow_id IN (:ids)

-- name: erase-calls
DELETE FROM ${t}workflow_call WHERE workflow_id IN (:ids) AND ended = TRUE

-- name: erase-signals-up-to
DELETE FROM ${t}workflow_signal WHERE workflow_id = :id AND id <= :last

-- name: erase-calls-up-to
DELETE FROM ${t}workflow_call WHERE workflow_id = :id AND ended = TRUE AND message_id <= :last

-- Inspection

-- name: show-records
-- The record-columns, with only the start of each result.
SELECT ordinal, lease_token, name, occurrence, kind, type, began_at, state, recorded_at, due_at, first_call, last_call, calls,
       codec, substring(result FROM 1 FOR :bytes), error, forgotten, 0
FROM ${t}workflow_record WHERE workflow_id = :workflow ORDER BY ordinal

-- name: show-calls
SELECT message_id, ended, error, codec, substring(result FROM 1 FOR :bytes) FROM ${t}workflow_call
WHERE workflow_id = :workflow AND ended = :ended AND message_id > :after ORDER BY message_id LIMIT :limit

-- name: calling-records
SELECT first_call, name, occurrence FROM ${t}workflow_record WHERE workflow_id = :workflow AND calls > 0

-- name: count-open-calls
SELECT count(*) FROM ${t}workflow_call WHERE workflow_id = :workflow AND ended = FALSE

-- name: show-signals
SELECT name, sent_at FROM ${t}workflow_signal WHERE workflow_id = :workflow ORDER BY id LIMIT :limit
