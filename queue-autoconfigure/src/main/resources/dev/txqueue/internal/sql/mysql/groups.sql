-- name: save-group
INSERT INTO ${t}queue_group (queue, group_key, paused_until, rate_spent, expires_at)
VALUES (:queue, :group, :pausedUntil, :rateSpent, :expires)
ON DUPLICATE KEY UPDATE paused_until = VALUES(paused_until), rate_spent = VALUES(rate_spent), expires_at = VALUES(expires_at)

-- name: ready-in-group
SELECT id FROM ${t}message FORCE INDEX (message_lane) WHERE lane = :group AND queue = :queue AND lane_state = 10
