-- name: take-free-dedup-key
INSERT INTO ${t}dedup AS d (message_id, expires_at, queue, dedup_key)
SELECT * FROM unnest(:id::bigint[], :expires::bigint[], :queue::text[], :key::text[])
ON CONFLICT (queue, dedup_key) DO UPDATE SET message_id = excluded.message_id, expires_at = excluded.expires_at
WHERE d.expires_at <= :now

-- Sends from SQL, which count whether or not a node has collected them yet. A step is 5 s.

-- name: counted-columns
(SELECT step_at, sent, acked, retried, dead, calls, call_time, queue FROM ${t}throughput
 UNION ALL
 SELECT s.step_at, s.sent, 0, 0, 0, 0, 0, q.name
 FROM (SELECT sent_at / 5000000 * 5000000 AS step_at, count(*) AS sent, queue FROM ${t}sql_send GROUP BY 1, queue) s,
      LATERAL (VALUES (s.queue), ('')) AS q (name))

-- name: has-sql-sends
SELECT 1 FROM ${t}sql_send LIMIT 1

-- name: collect-sql-sends
WITH gone AS (
    DELETE FROM ${t}sql_send WHERE ctid = ANY (ARRAY(SELECT ctid FROM ${t}sql_send LIMIT :limit FOR UPDATE SKIP LOCKED))
    RETURNING sent_at / 5000000 * 5000000 AS step_at, queue
), added AS (
    INSERT INTO ${t}throughput AS t (step_at, sent, acked, retried, dead, queue, node)
    SELECT step_at, count(*), 0, 0, 0, coalesce(queue, ''), :node FROM gone WHERE step_at >= :since GROUP BY step_at, ROLLUP (queue)
    ON CONFLICT (queue, step_at, node) DO UPDATE SET sent = t.sent + excluded.sent
)
SELECT count(*) FROM gone
