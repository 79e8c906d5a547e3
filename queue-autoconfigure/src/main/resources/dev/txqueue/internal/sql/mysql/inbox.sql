-- name: save-inbox-position
INSERT INTO ${t}inbox_position (queue, source, reached) VALUES (:queue, :source, :reached)
ON DUPLICATE KEY UPDATE reached = VALUES(reached)
