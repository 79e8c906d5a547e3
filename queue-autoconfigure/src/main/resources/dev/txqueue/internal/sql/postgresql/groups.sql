-- name: save-group
INSERT INTO ${t}queue_group (queue, group_key, paused_until, rate_spent, expires_at)
SELECT * FROM unnest(:queue::text[], :group::text[], :pausedUntil::bigint[], :rateSpent::bigint[], :expires::bigint[])
ON CONFLICT (queue, group_key)
DO UPDATE SET paused_until = excluded.paused_until, rate_spent = excluded.rate_spent, expires_at = excluded.expires_at
