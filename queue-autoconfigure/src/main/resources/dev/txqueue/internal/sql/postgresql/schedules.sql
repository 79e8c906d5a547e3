-- name: ensure-schedule
INSERT INTO ${t}schedule_rule (destination, name) VALUES (:destination, :name) ON CONFLICT DO NOTHING

-- name: save-schedule-state
INSERT INTO ${t}schedule_state (id, counts_from, next_at, visit_at, awaits_end, ran_at, run_ids)
SELECT * FROM unnest(:id::bigint[], :countsFrom::bigint[], :next::bigint[], :visit::bigint[], :awaitsEnd::boolean[],
                     :ranAt::bigint[], :runIds::text[])
ON CONFLICT (id) DO UPDATE SET counts_from = excluded.counts_from, next_at = excluded.next_at, visit_at = excluded.visit_at,
                               awaits_end = excluded.awaits_end, ran_at = excluded.ran_at, run_ids = excluded.run_ids

-- name: note-schedule
INSERT INTO ${t}schedule_note (schedule_id, run_ended, noted_at) SELECT *, ${now} FROM unnest(:id::bigint[], :runEnded::boolean[])
