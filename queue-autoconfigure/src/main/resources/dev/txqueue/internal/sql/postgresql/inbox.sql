-- name: save-inbox-position
INSERT INTO ${t}inbox_position (queue, source, reached) VALUES (:queue, :source, :reached)
ON CONFLICT (queue, source) DO UPDATE SET reached = excluded.reached
