-- name: ensure-schedule
MERGE INTO ${t}schedule_rule (destination, name) KEY (destination, name) VALUES (:destination, :name)

-- name: save-schedule-state
MERGE INTO ${t}schedule_state (id, counts_from, next_at, visit_at, awaits_end, ran_at, run_ids) KEY (id)
VALUES (:id, :countsFrom, :next, :visit, :awaitsEnd, :ranAt, :runIds)
