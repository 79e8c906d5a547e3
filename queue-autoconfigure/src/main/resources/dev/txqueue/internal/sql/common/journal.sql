-- Statements about a message's log, progress and checkpoint.

-- name: insert-log-line
INSERT INTO ${t}log_line (message_id, logged_at, line) VALUES (:id, :now, :line)

-- name: find-log-line
SELECT id FROM ${t}log_line WHERE message_id = :id AND logged_at = :time AND line = :line

-- name: messages-with-lines
-- In the order in which ErasurePage reads them.
SELECT message_id, 'log', count(*), max(id) FROM (
    SELECT message_id, id FROM ${t}log_line /*! FORCE INDEX (PRIMARY) */ WHERE message_id IN (:ids) ORDER BY message_id, id LIMIT :limit
) page GROUP BY message_id

-- name: erase-log-up-to
DELETE FROM ${t}log_line WHERE message_id = :id AND id <= :last

-- name: ids-in-history
SELECT id FROM ${t}history WHERE id IN (:ids)
