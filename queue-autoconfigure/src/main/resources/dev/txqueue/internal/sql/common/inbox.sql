-- name: inbox-positions
SELECT source, reached FROM ${t}inbox_position WHERE queue = :queue
