-- Definitions

-- name: schedule-columns
id, destination, name, to_topic, kind, expression, zone, from_at, until_at, changed_at, resumed_at, paused, removed, size,
declared_by, declared_at, switched_off

-- name: lock-schedule
SELECT ${schedule-columns} FROM ${t}schedule_rule WHERE destination = :destination AND name = :name FOR UPDATE

-- name: try-lock-schedules
SELECT ${schedule-columns} FROM ${t}schedule_rule /*! FORCE INDEX (schedule_id) */ WHERE id IN (:ids) FOR UPDATE SKIP LOCKED

-- name: existing-schedules
SELECT id FROM ${t}schedule_rule WHERE id IN (:ids)

-- name: schedule-messages
SELECT id, destination, to_topic, ttl, priority, ordering_key, group_key, at_most_once, type, source_type, codec, headers, payload
FROM ${t}schedule_rule /*! FORCE INDEX (schedule_id) */ WHERE id IN (:ids)

-- name: save-schedule
UPDATE ${t}schedule_rule
SET removed = FALSE, to_topic = :toTopic, kind = :kind, expression = :expression, zone = :zone, from_at = :from,
    until_at = :until, changed_at = :changed, ttl = :ttl, priority = :priority, ordering_key = :orderingKey,
    group_key = :group, at_most_once = :atMostOnce, size = :size, type = :type, source_type = :sourceType, codec = :codec,
    headers = :headers, payload = :payload
WHERE destination = :destination AND name = :name

-- name: remove-schedule
UPDATE ${t}schedule_rule
SET removed = TRUE, paused = FALSE, changed_at = :changed, ordering_key = NULL, group_key = NULL, headers = NULL, payload = NULL
WHERE destination = :destination AND name = :name

-- name: pause-schedule
UPDATE ${t}schedule_rule SET paused = :paused, resumed_at = :resumed WHERE destination = :destination AND name = :name

-- name: confirm-schedule
UPDATE ${t}schedule_rule SET declared_by = :application, declared_at = :declared WHERE destination = :destination AND name = :name

-- name: switch-schedule
UPDATE ${t}schedule_rule SET switched_off = :off WHERE destination = :destination AND name = :name

-- name: delete-schedules
DELETE FROM ${t}schedule_rule WHERE id IN (:ids)

-- name: schedules-of
SELECT ${schedule-columns} FROM ${t}schedule_rule WHERE destination = :destination AND name >= :name AND NOT removed
ORDER BY destination, name LIMIT :limit

-- name: schedules-after
SELECT ${schedule-columns} FROM ${t}schedule_rule /*! FORCE INDEX (PRIMARY) */ WHERE destination > :destination AND NOT removed
ORDER BY destination, name LIMIT :limit

-- name: schedules-by-name
SELECT ${schedule-columns} FROM ${t}schedule_rule /*! FORCE INDEX (schedule_name) */
WHERE name >= :name AND (name > :name OR destination >= :destination) AND NOT removed
ORDER BY name, destination LIMIT :limit

-- name: schedules-named
SELECT ${schedule-columns} FROM ${t}schedule_rule WHERE name = :name AND NOT removed

-- States

-- name: schedule-sweep-columns
-- Part of the sweep: when a schedule next wants a visit, or null. With a note, that is at once.
CASE WHEN (SELECT min(id) FROM ${t}schedule_note) IS NULL THEN (SELECT min(visit_at) FROM ${t}schedule_state) ELSE 1 END

-- name: due-schedules
SELECT id FROM ${t}schedule_state /*! FORCE INDEX (schedule_visit) */ WHERE visit_at <= :now
ORDER BY visit_at, id LIMIT :limit OFFSET :offset

-- name: next-schedule-visit
SELECT visit_at FROM ${t}schedule_state /*! FORCE INDEX (schedule_visit) */ WHERE visit_at > :after ORDER BY visit_at LIMIT 1

-- name: schedule-states
SELECT id, counts_from, next_at, visit_at, awaits_end, ran_at, run_ids FROM ${t}schedule_state WHERE id IN (:ids)

-- name: delete-schedule-states
DELETE FROM ${t}schedule_state WHERE id IN (:ids)

-- Notes

-- name: note-schedule
INSERT INTO ${t}schedule_note (schedule_id, noted_at, run_ended) VALUES (:id, ${now}, :runEnded)

-- name: schedule-notes
SELECT id, schedule_id FROM ${t}schedule_note ORDER BY id LIMIT :limit OFFSET :offset

-- name: schedule-ends
SELECT schedule_id, max(noted_at) FROM ${t}schedule_note WHERE schedule_id IN (:ids) AND run_ended GROUP BY schedule_id

-- name: delete-schedule-notes
DELETE FROM ${t}schedule_note WHERE id IN (:ids)
