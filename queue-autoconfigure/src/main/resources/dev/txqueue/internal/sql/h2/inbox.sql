-- name: save-inbox-position
MERGE INTO ${t}inbox_position (queue, source, reached) KEY (queue, source) VALUES (:queue, :source, :reached)
