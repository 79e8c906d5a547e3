-- name: take-free-dedup-key
INSERT INTO ${t}dedup AS d (message_id, expires_at, queue, dedup_key)
SELECT * FROM unnest(:id::bigint[], :expires::bigint[], :queue::text[], :key::text[])
ON CONFLICT (queue, dedup_key) DO UPDATE SET message_id = excluded.message_id, expires_at = excluded.expires_at
WHERE d.expires_at <= :now
