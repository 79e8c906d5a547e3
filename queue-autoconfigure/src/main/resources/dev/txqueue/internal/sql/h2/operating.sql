-- name: ids-of-ordering-keys
SELECT id FROM ${t}message USE INDEX (message_key) WHERE ordering_key IN (:keys) AND queue = :queue AND state <= :state

-- name: take-free-dedup-key
MERGE INTO ${t}dedup (queue, dedup_key, message_id, expires_at) KEY (queue, dedup_key)
SELECT :queue, :key, :id, :expires
WHERE NOT EXISTS (SELECT 1 FROM ${t}dedup WHERE queue = :queue AND dedup_key = :key AND message_id <> 0 AND expires_at > :now)
