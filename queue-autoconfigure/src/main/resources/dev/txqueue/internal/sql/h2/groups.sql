-- name: save-group
MERGE INTO ${t}queue_group (queue, group_key, paused_until, rate_spent, expires_at) KEY (queue, group_key)
VALUES (:queue, :group, :pausedUntil, :rateSpent, :expires)

-- name: old-groups
SELECT queue, group_key FROM ${t}queue_group
WHERE _ROWID_ IN (SELECT _ROWID_ FROM ${t}queue_group WHERE expires_at <= :now ORDER BY expires_at LIMIT :limit)
FOR UPDATE SKIP LOCKED
