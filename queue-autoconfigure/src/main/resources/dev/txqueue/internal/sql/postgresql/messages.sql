-- Statements for PostgreSQL.

-- name: begin
-- A node that freezes or is cut off in mid-transaction must not keep its locks, and statistics must not pick the plan.
SELECT ${now}, set_config('idle_in_transaction_session_timeout', '5s', true), set_config('lock_timeout', '5s', true),
       set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true), set_config('jit', 'off', true)

-- name: insert-plain
-- One message with no options, which most sends are, is spared the function's arrays.
INSERT INTO ${t}message (enqueued_at, due_at, state, priority, tier, at_most_once, queue, type, source_type, codec, headers, payload)
VALUES (${now}, ${now}, 0, 1, 1, false, :queue, :type, :sourceType, :codec, :headers, :payload)
RETURNING id, false, enqueued_at

-- name: insert-copies
-- What insert_messages does for one message, in each queue. The function's arrays cost more than its insert.
WITH claimed AS (
    SELECT id, queue, CASE WHEN span IS NULL THEN id ELSE ${t}claim_dedup_key(${now}, queue, :key::text, span, id) END AS holder
    FROM (SELECT nextval('${t}message_id') AS id, * FROM unnest(:queues::text[], :dedupWindows::bigint[]) AS q (queue, span)) copies
), stored AS (
    INSERT INTO ${t}message (id, enqueued_at, due_at, expires_at, state, priority, tier, at_most_once, wants_reply, queue, type,
                             source_type, codec, ordering_key, group_key, dedup_key, watcher, headers, payload, debounce_by)
    SELECT id, ${now}, greatest(:at::bigint, ${now} + :delay::bigint, ${now}),
           coalesce(:at::bigint, ${now} + :delay::bigint, ${now}) + :ttl::bigint, :state, :priority, :priority,
           :atMostOnce::boolean IS TRUE, :wantsReply::boolean IS TRUE, queue, :type::text, :sourceType::text, :codec::text,
           :orderingKey::text, :group::text, :key::text, :watcher::text, :headers::text, :payload::bytea,
           ${now} + :longestWait::bigint
    FROM claimed WHERE holder = id
    RETURNING enqueued_at, state, due_at, queue, ordering_key, group_key,
              CASE WHEN debounce_by > 0 THEN dedup_key END AS debounce_key
), nudged AS (
    INSERT INTO ${t}nudge (due_at, queue, ordering_key, group_key, debounce_key)
    SELECT CASE WHEN group_key IS NULL THEN enqueued_at ELSE due_at END, queue, ordering_key, group_key, debounce_key
    FROM stored WHERE state = 3
)
SELECT holder, holder <> id, ${now} FROM claimed

-- name: insert-plain-alone
-- Outside a transaction. An insert that outwaited its sender for a lock on the table would commit after the send had thrown.
SELECT set_config('lock_timeout', '5s', true);
${insert-plain}

-- name: insert-copies-alone
SELECT set_config('lock_timeout', '5s', true);
${insert-copies}

-- name: insert-messages
SELECT id, duplicate, ${now}
FROM ${t}insert_messages(
    ${now}, p_queue => :queue::text[], p_state => :state::integer[], p_at => :at::bigint[], p_delay => :delay::bigint[],
    p_ttl => :ttl::bigint[], p_priority => :priority::integer[], p_ordering_key => :orderingKey::text[],
    p_group => :group::text[], p_key => :key::text[], p_dedup_window => :dedupWindow::bigint[],
    p_at_most_once => :atMostOnce::boolean[], p_wants_reply => :wantsReply::boolean[], p_watcher => :watcher::text[],
    p_type => :type::text[], p_source_type => :sourceType::text[], p_codec => :codec::text[], p_headers => :headers::text[],
    p_longest_wait => :longestWait::bigint[], p_payload => :payload::bytea[])

-- name: messages-with-key
SELECT ${row-columns} FROM ${t}messages_with_key(:queue, :key)

-- A statement that takes arrays is run once for all of a session's uses of it.

-- name: change-message
SELECT ${t}change_messages(
    :id::bigint[], :state::integer[], :tier::integer[], :due::bigint[], :expires::bigint[], :attempts::integer[],
    :crashes::integer[], :started::boolean[], :wantsReply::boolean[], :failingSince::bigint[], :unknownSince::bigint[],
    :debounceBy::bigint[], :died::bigint[], :reason::text[], :error::text[])

-- name: nudge
INSERT INTO ${t}nudge (due_at, queue, ordering_key, group_key, debounce_key)
SELECT DISTINCT * FROM unnest(:due::bigint[], :queue::text[], :orderingKey::text[], :group::text[], :debounceKey::text[])

-- name: insert-attempt
INSERT INTO ${t}attempt (message_id, started_at, ended_at, node, error, step)
SELECT * FROM unnest(:id::bigint[], :started::bigint[], :ended::bigint[], :node::text[], :error::text[], :step::text[])

-- name: insert-reply
INSERT INTO ${t}reply (request_id, expires_at, failure, codec, payload)
SELECT * FROM unnest(:id::bigint[], :expires::bigint[], :failure::text[], :codec::text[], :payload::bytea[])

-- name: insert-history
INSERT INTO ${t}history (id, enqueued_at, due_at, started_at, ended_at, keep_until, attempts, priority, at_most_once, queue,
                         node, type, source_type, codec, ordering_key, group_key, dedup_key, headers, payload,
                         result_codec, result, debounce_by)
SELECT * FROM unnest(
    :id::bigint[], :enqueued::bigint[], :due::bigint[], :started::bigint[], :ended::bigint[], :keepUntil::bigint[],
    :attempts::integer[], :priority::integer[], :atMostOnce::boolean[], :queue::text[], :node::text[], :type::text[],
    :sourceType::text[], :codec::text[], :orderingKey::text[], :group::text[], :dedupKey::text[], :headers::text[],
    :payload::bytea[], :resultCodec::text[], :result::bytea[], :debounceBy::bigint[])

-- name: send-limits
SELECT queue, dedup_window, payload_bytes FROM ${t}send_limit

-- name: save-send-limit
INSERT INTO ${t}send_limit VALUES (:queue, :dedupWindow, :payloadBytes)
ON CONFLICT (queue) DO UPDATE SET dedup_window = excluded.dedup_window, payload_bytes = excluded.payload_bytes

-- name: ack
-- If the node is cut off between this and its commit, the server must let go of the rows by itself.
SELECT ${now}, ${t}ack_messages(${now}, :ackIds::bigint[], :ackTokens::bigint[]),
       set_config('idle_in_transaction_session_timeout', '10s', true)

-- name: ack-one
SELECT ${t}ack_one(:id, :token, false), set_config('idle_in_transaction_session_timeout', '10s', true)

-- name: ack-and-commit
SELECT ${t}ack_one(:id, :token, true);
COMMIT

-- name: exchange
-- One round trip and one commit.
SELECT ${now},
       CASE WHEN cardinality(:ackTokens::bigint[]) = 0 THEN '{}'
            ELSE ${t}ack_messages(${now}, :ackIds::bigint[], :ackTokens::bigint[]) END,
       ${t}retire(${now}, nullif(:emptied::bigint[], '{}'));
SELECT ${message-columns}
FROM ${t}lease_messages(${now}, :node, :queues::text[], :tokens::bigint[], :durations::bigint[], :max::integer[],
                        :maxBytes::bigint[], :groupLimits::integer[], :afterDue::bigint[], :afterId::bigint[],
                        :suspectFrom, :maxNudges, :apart, :followers::integer[]);
SELECT current_setting('txqueue.report')::bigint[]

-- name: lock-nudges
SELECT ${t}lock_nudges(:queue)

-- name: read-nudges
SELECT n.id, n.due_at, n.group_key, n.debounce_key, n.workflow_id, (
    SELECT CASE WHEN m.state = 3 THEN m.id END FROM ${t}message m
    WHERE m.queue = n.queue AND m.ordering_key = n.ordering_key ORDER BY m.state, m.id LIMIT 1)
FROM ${t}nudge n WHERE n.queue = :queue AND n.due_at BETWEEN :from AND :now ORDER BY n.due_at LIMIT :limit

-- name: delete-nudges
-- The ids are hashed. As a condition of the index, each would scan the range anew before PostgreSQL 17.
DELETE FROM ${t}nudge WHERE queue = :queue AND due_at BETWEEN :from AND :now AND (id IN (SELECT unnest(:ids::bigint[]))) IS TRUE

-- name: next-in-groups
SELECT unnest(${t}next_in_groups(:now, :queue, :groups::text[], :permits::integer[], :concurrency))

-- name: sweep
SELECT ${now}, EXISTS (SELECT FROM ${t}lease WHERE expires_at <= ${now}), (SELECT ${t}has_stale_message(${now})),
       queue, tier, due_at, id, ${schedule-sweep-columns}
FROM (SELECT) once LEFT JOIN ${t}first_waiting(${now}, :queues::text[]) ON true

-- name: renew
UPDATE ${t}lease SET expires_at = ${now} + duration
WHERE token = ANY (ARRAY(SELECT token FROM ${t}lease WHERE token = ANY (:tokens::bigint[]) FOR UPDATE SKIP LOCKED))
RETURNING token

-- name: leased-ids
SELECT id FROM ${t}message
WHERE id = ANY ((SELECT message_ids FROM ${t}lease WHERE token = :token)::bigint[]) AND lease_token = :token

-- name: count-running
SELECT coalesce(sum((SELECT count(*) FROM ${t}message m WHERE m.id = ANY (l.message_ids) AND m.lease_token = l.token)), 0)
FROM ${t}lease l WHERE l.queue = :queue

-- name: ensure-queue
INSERT INTO ${t}queue (name) VALUES (:queue) ON CONFLICT DO NOTHING

-- name: ensure-subscription
INSERT INTO ${t}subscription (topic, queue, served_at) VALUES (:topic, :queue, ${now}) ON CONFLICT DO NOTHING

-- name: stats-of-queues
SELECT q.name, counts.* FROM unnest(:queues::text[]) AS q (name), LATERAL (
    WITH running AS (
        SELECT l.leased_at, (SELECT count(*) FROM ${t}message m WHERE m.id = ANY (l.message_ids) AND m.lease_token = l.token) AS n
        FROM ${t}lease l WHERE l.queue = q.name
    ), blocked AS (
        SELECT count(*) AS n, count(*) FILTER (WHERE ordering_key IS NULL AND due_at > ${now}) AS scheduled
        FROM (SELECT ordering_key, due_at FROM ${t}message WHERE state = 3 AND queue = q.name LIMIT :cap) m
    ), free AS (
        -- The first message of a key waits for nothing, even before a worker has unblocked it.
        SELECT count(*) FILTER (WHERE head.due_at <= ${now}) AS ready, count(*) FILTER (WHERE head.due_at > ${now}) AS scheduled,
               min(head.due_at) AS oldest
        FROM (SELECT DISTINCT ordering_key FROM (SELECT ordering_key FROM ${t}nudge WHERE queue = q.name LIMIT :cap) n) k, LATERAL (
            SELECT state, due_at FROM ${t}message m WHERE m.queue = q.name AND m.ordering_key = k.ordering_key
            ORDER BY state, id LIMIT 1) head
        WHERE head.state = 3
    )
    SELECT ${now} AS now,
           free.ready + (SELECT count(*) FROM (SELECT FROM ${t}message
               WHERE state = 0 AND queue = q.name AND tier IN (0, 1, 2, 3) AND due_at <= ${now} LIMIT :cap) m) AS ready,
           free.scheduled + blocked.scheduled + (SELECT count(*) FROM (SELECT FROM ${t}message
               WHERE state = 0 AND queue = q.name AND tier IN (0, 1, 2, 3) AND due_at > ${now} LIMIT :cap) m) AS scheduled,
           greatest(0, blocked.n - blocked.scheduled - free.ready - free.scheduled) AS blocked,
           (SELECT coalesce(sum(n), 0) FROM running) AS running,
           (SELECT count(*) FROM (SELECT FROM ${t}message WHERE dead_reason IS NOT NULL AND queue = q.name LIMIT :cap) m) AS dead,
           least(free.oldest, (SELECT min(due_at) FROM ${t}first_waiting(0, ARRAY[q.name]) WHERE tier < 4)) AS oldest_due,
           (SELECT min(leased_at) FROM running WHERE n > 0) AS oldest_lease
    FROM blocked, free
) counts

-- name: held-keys-of-queues
SELECT q.name, held.* FROM unnest(:queues::text[]) AS q (name), LATERAL (
    SELECT id, ordering_key
    FROM (SELECT id, state, ordering_key FROM ${t}message
          WHERE dead_reason IS NOT NULL AND queue BETWEEN q.name AND q.name ORDER BY queue, id LIMIT :cap) letters
    WHERE state = 2 ORDER BY id LIMIT :limit
) held

-- name: queues-with-messages
-- Hops from name to name in each index, so the cost does not depend on the number of messages.
WITH RECURSIVE waiting (name) AS (
    SELECT min(queue) FROM ${t}message WHERE state = 0
    UNION ALL SELECT (SELECT min(queue) FROM ${t}message WHERE state = 0 AND queue > name) FROM waiting WHERE name IS NOT NULL
), blocked (name) AS (
    SELECT min(queue) FROM ${t}message WHERE state = 3
    UNION ALL SELECT (SELECT min(queue) FROM ${t}message WHERE state = 3 AND queue > name) FROM blocked WHERE name IS NOT NULL
), dead (name) AS (
    SELECT min(queue) FROM ${t}message WHERE dead_reason IS NOT NULL
    UNION ALL SELECT (SELECT min(queue) FROM ${t}message WHERE dead_reason IS NOT NULL AND queue > name) FROM dead WHERE name IS NOT NULL
)
SELECT name FROM (TABLE waiting UNION TABLE blocked UNION TABLE dead UNION SELECT queue FROM ${t}lease) names
WHERE name IS NOT NULL

-- name: notify
SELECT pg_notify(:channel, :payload)

-- name: backend-pid
SELECT pg_backend_pid()

-- name: scan-running
SELECT ${summary-columns}
FROM ${t}message
WHERE id = ANY (ARRAY(SELECT unnest(message_ids) FROM ${t}lease WHERE queue = :queue)) AND state + 0 = 1 AND id + 0 > :id
ORDER BY id + 0 LIMIT :limit

-- name: vacuum-blocker
-- Another role's start time is hidden and a slot has none, so those are judged by how many transactions they lag.
SELECT what || coalesce(', open for ' || date_trunc('second', clock_timestamp() - since), ', ' || lag || ' transactions old')
FROM (
    SELECT format('Backend %s (user %L, application %L)', pid, usename, application_name) AS what, xact_start AS since,
           greatest(age(backend_xmin), age(backend_xid)) AS lag
    FROM pg_stat_activity
    WHERE (datname = current_database() OR datname IS NULL) AND usename IS NOT NULL AND pid <> pg_backend_pid()
    UNION ALL
    SELECT format('Prepared transaction %L', gid), prepared, age(transaction)
    FROM pg_prepared_xacts WHERE database = current_database()
    UNION ALL
    SELECT format('Replication slot %L', slot_name), NULL, age(xmin) FROM pg_replication_slots
) holders
WHERE lag IS NOT NULL AND coalesce(since < clock_timestamp() - :age * interval '1 microsecond', lag > 100000)
ORDER BY lag DESC, since LIMIT 1
