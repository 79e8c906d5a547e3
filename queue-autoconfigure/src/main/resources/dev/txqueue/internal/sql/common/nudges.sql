-- Statements about the nudges of all queues.

-- name: nudges-after
SELECT queue, due_at, id, workflow_id, ${now} FROM ${t}nudge /*! FORCE INDEX (nudge_due) */
WHERE queue > :queue OR (queue = :queue AND (due_at > :due OR (due_at = :due AND id > :id)))
ORDER BY queue, due_at, id LIMIT :limit
