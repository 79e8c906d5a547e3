-- name: save-group
INSERT INTO ${t}queue_group (queue, group_key, paused_until, rate_spent, expires_at)
VALUES (:queue, :group, :pausedUntil, :rateSpent, :expires)
ON DUPLICATE KEY UPDATE paused_until = VALUES(paused_until), rate_spent = VALUES(rate_spent), expires_at = VALUES(expires_at)

-- name: ready-in-group
SELECT id FROM ${t}message FORCE INDEX (message_lane) WHERE lane = :group AND queue = :queue AND lane_state = 10

-- name: survey-groups
-- Each group's place in the list, how many of it are ready and running, and the most urgent priority that it has blocked.
-- For an ORDER BY on the priority, MariaDB would sort the whole group.
SELECT g.n,
       (SELECT count(*) FROM ${t}message FORCE INDEX (message_lane) WHERE lane = g.name AND queue = :queue AND lane_state = 10),
       (SELECT count(*) FROM ${t}message FORCE INDEX (message_lane) WHERE lane = g.name AND queue = :queue AND lane_state = 11),
       coalesce(
           (SELECT 0 FROM ${t}message FORCE INDEX (message_lane)
            WHERE lane = g.name AND queue = :queue AND lane_state = 13 AND lane_priority = 0 LIMIT 1),
           (SELECT 1 FROM ${t}message FORCE INDEX (message_lane)
            WHERE lane = g.name AND queue = :queue AND lane_state = 13 AND lane_priority = 1 LIMIT 1),
           (SELECT 2 FROM ${t}message FORCE INDEX (message_lane)
            WHERE lane = g.name AND queue = :queue AND lane_state = 13 AND lane_priority = 2 LIMIT 1))
FROM JSON_TABLE(:groups, '$[*]' COLUMNS (n FOR ORDINALITY, name varbinary(2048) PATH '$')) g

-- name: due-in-group
SELECT group_key, priority, state, tier, due_at, id, size FROM ${t}message FORCE INDEX (message_lane)
WHERE lane = :group AND queue = :queue AND lane_state = 10 + :state AND lane_priority = :priority AND lane_due <= :now
ORDER BY lane_due, id LIMIT :limit
