-- Statements about the nudges of all queues, for PostgreSQL.

-- name: nudges-after
SELECT queue, due_at, id, workflow_id, ${now} FROM ${t}nudge
WHERE (queue, due_at, id) > (:queue, :due, :id) ORDER BY queue, due_at, id LIMIT :limit
