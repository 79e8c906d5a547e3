-- See messages.sql for why these differ.

-- name: ensure-schedule
${latest}INSERT INTO ${t}schedule_rule (destination, name) VALUES (:destination, :name) ON DUPLICATE KEY UPDATE size = size

-- name: lock-schedule
${latest}SELECT ${schedule-columns} FROM ${t}schedule_rule FORCE INDEX (PRIMARY)
WHERE destination = :destination AND name = :name FOR UPDATE

-- name: save-schedule
${latest}UPDATE ${t}schedule_rule
SET removed = FALSE, to_topic = :toTopic, kind = :kind, expression = :expression, zone = :zone, from_at = :from,
    until_at = :until, changed_at = :changed, ttl = :ttl, priority = :priority, ordering_key = :orderingKey,
    group_key = :group, at_most_once = :atMostOnce, size = :size, type = :type, source_type = :sourceType, codec = :codec,
    headers = :headers, payload = FROM_BASE64(:payload)
WHERE destination = :destination AND name = :name

-- name: remove-schedule
${latest}UPDATE ${t}schedule_rule
SET removed = TRUE, paused = FALSE, changed_at = :changed, ordering_key = NULL, group_key = NULL, headers = NULL, payload = NULL
WHERE destination = :destination AND name = :name

-- name: delete-schedules
DELETE r FROM ${t}schedule_rule r FORCE INDEX (schedule_id) WHERE r.id IN (:ids) AND r.size >= 0

-- name: schedules-of
SELECT ${schedule-columns} FROM ${t}schedule_rule FORCE INDEX (PRIMARY)
WHERE destination = :destination AND name >= :name AND NOT removed ORDER BY name LIMIT :limit

-- name: save-schedule-state
INSERT INTO ${t}schedule_state (id, counts_from, next_at, visit_at, awaits_end, ran_at, run_ids)
VALUES (:id, :countsFrom, :next, :visit, :awaitsEnd, :ranAt, :runIds)
ON DUPLICATE KEY UPDATE counts_from = VALUES(counts_from), next_at = VALUES(next_at), visit_at = VALUES(visit_at),
                        awaits_end = VALUES(awaits_end), ran_at = VALUES(ran_at), run_ids = VALUES(run_ids)

-- name: delete-schedule-states
DELETE s FROM ${t}schedule_state s FORCE INDEX (PRIMARY) WHERE s.id IN (:ids) AND s.next_at >= 0

-- name: delete-schedule-notes
DELETE n FROM ${t}schedule_note n FORCE INDEX (PRIMARY) WHERE n.id IN (:ids) AND n.noted_at >= 0
