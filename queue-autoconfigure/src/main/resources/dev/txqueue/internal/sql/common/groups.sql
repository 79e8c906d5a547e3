-- Debounce keys, and the limits of single groups.

-- name: debounced-messages
SELECT ${row-columns} FROM ${t}message /*! FORCE INDEX (message_dedup) */
WHERE dedup_key IN (:keys) AND queue = :queue AND debounce_by > 0 AND dead_reason IS NULL LIMIT :limit

-- name: ready-in-group
SELECT id FROM ${t}message WHERE queue = :queue AND group_key = :group AND state < 1

-- name: read-groups
SELECT group_key, paused_until, rate_spent FROM ${t}queue_group WHERE queue = :queue AND group_key IN (:keys)

-- name: limited-groups
SELECT group_key, paused_until, rate_spent FROM ${t}queue_group
WHERE queue = :queue AND group_key > :after AND expires_at + 0 > :now ORDER BY group_key LIMIT :limit

-- name: old-groups
SELECT queue, group_key FROM ${t}queue_group WHERE expires_at <= :now ORDER BY expires_at LIMIT :limit FOR UPDATE SKIP LOCKED

-- name: delete-group
DELETE FROM ${t}queue_group WHERE queue = :queue AND group_key = :group AND expires_at <= :now

-- name: slow-groups
SELECT queue, group_key FROM ${t}queue_group WHERE expires_at > :after AND rate_spent > :after
