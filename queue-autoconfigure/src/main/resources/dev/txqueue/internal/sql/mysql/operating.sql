-- name: scan-queue-history-oldest-first
SELECT ${history-summary-columns}
FROM ${t}history FORCE INDEX (history_queue) WHERE queue = :queue AND id > :id ORDER BY id LIMIT :limit

-- name: blocked-group-columns
SELECT id, group_key FROM ${t}message FORCE INDEX (message_shelf) WHERE queue = :queue AND shelf = 5 AND shelf_due = 0

-- name: group-backlogs
-- With the queue in its ORDER BY, it would sort all that is blocked.
SELECT group_key, waiting, total
FROM (SELECT group_key, count(*) AS waiting, sum(count(*)) OVER () AS total
      FROM ((${blocked-group-columns} ORDER BY id LIMIT :cap) UNION (${blocked-group-columns} ORDER BY id DESC LIMIT :cap)) m
      GROUP BY group_key) g
WHERE group_key IS NOT NULL ORDER BY waiting DESC, group_key LIMIT :limit

-- name: ids-of-ordering-keys
SELECT id FROM ${t}message FORCE INDEX (message_lane) WHERE lane IN (:keys) AND queue = :queue AND lane_state <= :state

-- name: take-free-dedup-key
-- The second assignment sees the first.
INSERT INTO ${t}dedup (queue, dedup_key, message_id, expires_at) VALUES (:queue, :key, :id, :expires)
ON DUPLICATE KEY UPDATE message_id = if(message_id = 0 OR expires_at <= :now, :id, message_id),
                        expires_at = if(message_id = :id, :expires, expires_at)
