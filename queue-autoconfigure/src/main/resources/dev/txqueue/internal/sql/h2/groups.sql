-- name: save-group
MERGE INTO ${t}queue_group (queue, group_key, paused_until, rate_spent, expires_at) KEY (queue, group_key)
VALUES (:queue, :group, :pausedUntil, :rateSpent, :expires)

-- name: old-groups
SELECT queue, group_key FROM ${t}queue_group
WHERE _ROWID_ IN (SELECT _ROWID_ FROM ${t}queue_group WHERE expires_at <= :now ORDER BY expires_at LIMIT :limit)
FOR UPDATE SKIP LOCKED

-- name: survey-groups
-- Each group's place in the list, how many of it are ready and running, and the most urgent priority that it has blocked.
SELECT g.n,
       (SELECT count(*) FROM ${t}message USE INDEX (message_group) WHERE group_key = g.name AND queue = :queue AND state = 0),
       (SELECT count(*) FROM ${t}message USE INDEX (message_group) WHERE group_key = g.name AND queue = :queue AND state = 1),
       (SELECT priority FROM ${t}message USE INDEX (message_group) WHERE group_key = g.name AND queue = :queue AND state = 3
        ORDER BY group_key, queue, state, priority LIMIT 1)
FROM UNNEST(CAST(:groups AS varchar_casesensitive ARRAY)) WITH ORDINALITY g (name, n)

-- name: due-in-group
SELECT group_key, priority, state, tier, due_at, id, size FROM ${t}message USE INDEX (message_group)
WHERE group_key = :group AND queue = :queue AND state = :state AND priority = :priority AND due_at <= :now
ORDER BY group_key, queue, state, priority, due_at, id LIMIT :limit
