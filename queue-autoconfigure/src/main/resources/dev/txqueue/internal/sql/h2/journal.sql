-- name: upsert-progress
MERGE INTO ${t}progress (message_id, done, total) KEY (message_id) VALUES (:id, :done, :total)

-- name: upsert-checkpoint
MERGE INTO ${t}progress (message_id, codec, checkpoint) KEY (message_id) VALUES (:id, :codec, :checkpoint)
