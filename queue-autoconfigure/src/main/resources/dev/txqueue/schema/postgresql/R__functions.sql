-- Every function that TxQueue calls. Flyway runs this file after the versioned ones, whenever it has changed.
-- Nodes of the release before keep calling the functions that they know, so a new signature takes a new name.
-- A queue swings between empty and huge, so its statistics are usually wrong: the settings on each function, with the
-- partial indexes, leave every statement only one plan.

-- Sending. These run in the sender's transaction.

-- Takes a dedup key for p_id. Returns p_id, or the id of the message that has the key, or 0 if that is out of sight.
CREATE OR REPLACE FUNCTION claim_dedup_key(p_now bigint, p_queue text, p_key text, p_window bigint, p_id bigint) RETURNS bigint
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_seqscan = off SET jit = off AS $$
DECLARE
    v_holder dedup;
BEGIN
    IF current_setting('transaction_isolation') IN ('read committed', 'read uncommitted') THEN
        LOOP
            -- DO UPDATE would lock the row even for a duplicate, and make duplicates wait for each other.
            INSERT INTO dedup VALUES (p_id, p_now + p_window, p_queue, p_key) ON CONFLICT DO NOTHING;
            IF FOUND THEN
                RETURN p_id;
            END IF;
            SELECT * INTO v_holder FROM dedup WHERE queue = p_queue AND dedup_key = p_key;
            IF v_holder.expires_at > p_now THEN
                RETURN v_holder.message_id;
            END IF;
            DELETE FROM dedup WHERE queue = p_queue AND dedup_key = p_key AND expires_at + 0 <= p_now;
        END LOOP;
    END IF;

    -- Under one snapshot, ON CONFLICT aborts the transaction when the other row is newer than the snapshot.
    FOR v_try IN 1..2 LOOP
        BEGIN
            INSERT INTO dedup VALUES (p_id, p_now + p_window, p_queue, p_key);
            RETURN p_id;
        EXCEPTION WHEN unique_violation OR serialization_failure THEN
            -- The snapshot may still show an expired row beside the one that this transaction has added.
            SELECT * INTO v_holder FROM dedup WHERE queue = p_queue AND dedup_key = p_key ORDER BY expires_at + 0 DESC;
        END;
        IF v_holder.expires_at > p_now THEN
            RETURN v_holder.message_id;
        END IF;
        BEGIN
            DELETE FROM dedup WHERE queue = p_queue AND dedup_key = p_key;
        EXCEPTION WHEN serialization_failure THEN
            NULL; -- Someone else removed the expired row. The next insert shows whether they took the key.
        END;
    END LOOP;
    RETURN 0;
END $$;

-- The same for the messages that have a window, in one order so that senders cannot deadlock. The others keep their ids.
CREATE OR REPLACE FUNCTION claim_dedup_keys(p_now bigint, p_ids bigint[], p_queue text[], p_key text[], p_window bigint[])
RETURNS bigint[]
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    v_holders bigint[] := p_ids;
    v_taken bigint[] := '{}';
    v_claim record;
BEGIN
    IF cardinality(p_ids) = 1 THEN
        RETURN ARRAY[claim_dedup_key(p_now, p_queue[1], p_key[1], p_window[1], p_ids[1])];
    ELSIF current_setting('transaction_isolation') IN ('read committed', 'read uncommitted') THEN
        WITH taken AS (
            INSERT INTO dedup SELECT id, p_now + span, queue, key FROM unnest(p_ids, p_window, p_queue, p_key) AS m (id, span, queue, key)
            WHERE span IS NOT NULL ORDER BY queue COLLATE "C", key COLLATE "C", id ON CONFLICT DO NOTHING RETURNING message_id
        )
        SELECT ARRAY(SELECT message_id FROM taken) INTO v_taken;
    ELSE
        BEGIN
            INSERT INTO dedup SELECT id, p_now + span, queue, key FROM unnest(p_ids, p_window, p_queue, p_key) AS m (id, span, queue, key)
            WHERE span IS NOT NULL ORDER BY queue COLLATE "C", key COLLATE "C";
            RETURN p_ids;
        EXCEPTION WHEN unique_violation OR serialization_failure THEN
            NULL; -- Some key is taken, so each is tried by itself.
        END;
    END IF;
    FOR v_claim IN
        SELECT * FROM unnest(p_ids, p_window, p_queue, p_key) WITH ORDINALITY AS m (id, span, queue, key, n)
        WHERE span IS NOT NULL AND id NOT IN (SELECT unnest(v_taken)) ORDER BY queue COLLATE "C", key COLLATE "C", id
    LOOP
        v_holders[v_claim.n] := claim_dedup_key(p_now, v_claim.queue, v_claim.key, v_claim.span, v_claim.id);
    END LOOP;
    RETURN v_holders;
END $$;

-- Stores checked messages, one for each place in the arrays, and returns a row for each. A null array is all nulls.
-- One that takes turns starts blocked, with a nudge: senders read and lock nothing.
CREATE OR REPLACE FUNCTION insert_messages(
    p_now bigint, p_queue text[], p_state integer[], p_priority integer[], p_payload bytea[], p_codec text[] DEFAULT NULL,
    p_type text[] DEFAULT NULL, p_source_type text[] DEFAULT NULL, p_headers text[] DEFAULT NULL,
    p_at bigint[] DEFAULT NULL, p_delay bigint[] DEFAULT NULL, p_ttl bigint[] DEFAULT NULL,
    p_ordering_key text[] DEFAULT NULL, p_group text[] DEFAULT NULL, p_key text[] DEFAULT NULL,
    p_dedup_window bigint[] DEFAULT NULL, p_at_most_once boolean[] DEFAULT NULL, p_wants_reply boolean[] DEFAULT NULL,
    p_watcher text[] DEFAULT NULL, p_longest_wait bigint[] DEFAULT NULL)
RETURNS TABLE (id bigint, duplicate boolean)
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off AS $$
#variable_conflict use_column
DECLARE
    v_ids bigint[] := ARRAY(SELECT nextval('message_id') FROM generate_series(1, cardinality(p_queue)));
    v_holders bigint[] := v_ids;
BEGIN
    IF p_dedup_window IS NOT NULL THEN
        v_holders := claim_dedup_keys(p_now, v_ids, p_queue, p_key, p_dedup_window);
    END IF;
    WITH stored AS (
        INSERT INTO message (id, enqueued_at, due_at, expires_at, state, priority, tier, at_most_once, wants_reply, queue,
                             type, source_type, codec, ordering_key, group_key, dedup_key, watcher, headers, payload,
                             debounce_by, died_at, dead_reason)
        SELECT id, p_now, greatest(at, p_now + delay, p_now), coalesce(at, p_now + delay, p_now) + ttl, state, priority, priority,
               at_most_once IS TRUE, wants_reply IS TRUE, queue, type, source_type, coalesce(codec, 'json'), ordering_key,
               group_key, key, watcher, headers, payload, p_now + longest_wait,
               CASE WHEN state = 4 THEN p_now END, CASE WHEN state = 4 THEN 'NO_SUBSCRIBER' END
        FROM unnest(v_ids, v_holders, p_queue, p_state, p_priority, p_payload, p_codec, p_type, p_source_type, p_headers,
                    p_at, p_delay, p_ttl, p_ordering_key, p_group, p_key, p_at_most_once, p_wants_reply, p_watcher, p_longest_wait)
             AS m (id, holder, queue, state, priority, payload, codec, type, source_type, headers,
                   at, delay, ttl, ordering_key, group_key, key, at_most_once, wants_reply, watcher, longest_wait)
        WHERE holder = id
        RETURNING state, due_at, queue, ordering_key, group_key, CASE WHEN debounce_by > 0 THEN dedup_key END AS debounce_key
    )
    INSERT INTO nudge (due_at, queue, ordering_key, group_key, debounce_key)
    SELECT DISTINCT CASE WHEN group_key IS NULL THEN p_now ELSE due_at END, queue, ordering_key, group_key, debounce_key
    FROM stored WHERE state = 3;
    RETURN QUERY SELECT holder, holder <> id FROM unnest(v_ids, v_holders) AS m (id, holder);
END $$;

CREATE OR REPLACE FUNCTION messages_with_key(p_queue text, p_key text) RETURNS SETOF message
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off AS $$
BEGIN
    RETURN QUERY SELECT * FROM message WHERE queue = p_queue AND dedup_key = p_key;
END $$;

-- What is wrong with a name or key, or null. These are the rules of dev.txqueue.Limits.
-- As a SQL function it would be planned anew in each transaction.
CREATE OR REPLACE FUNCTION text_fault(p_what text, p_value text, p_limit integer, p_is_name boolean) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    RETURN p_what || CASE
        WHEN p_value = '' THEN ' must not be empty'
        WHEN length(p_value) > p_limit THEN ' is longer than the limit of ' || p_limit || ' characters'
        WHEN p_is_name AND left(p_value, 1) || right(p_value, 1) ~ E'[\\t-\\r\\x1c-\\x20\\u1680\\u2000-\\u2006\\u2008-\\u200a\\u2028\\u2029\\u205f\\u3000]'
            THEN ' must not start or end with white space'
        WHEN p_is_name AND p_value ~ E'[\\x01-\\x1f\\x7f-\\x9f]' THEN ' must not contain control characters'
    END;
END $$;

-- A commit that notifies keeps every other such commit waiting, so of young transactions that commit together only one
-- notifies for a queue. It names a time from before they all began, and nodes look again a little after it.
-- That time is the same for all of a transaction's sends, so that PostgreSQL folds their notifications into one.
-- It names nothing in the schema: before PostgreSQL 18 it runs as whichever role commits.
CREATE OR REPLACE FUNCTION wake_at_commit() RETURNS trigger
LANGUAGE plpgsql AS $$
DECLARE
    v_young CONSTANT interval := '50 ms';
    -- SET CONSTRAINTS may run this long before the commit, so a lock stands for only a hundredth of a second.
    v_moment CONSTANT bigint := date_part('epoch', clock_timestamp()) * 100;
BEGIN
    -- A transaction that has notified cannot be prepared, and there is no telling which will be.
    IF current_setting('max_prepared_transactions') = '0' AND (CASE
        WHEN clock_timestamp() - now() < v_young
        THEN pg_try_advisory_xact_lock(hashtext(TG_TABLE_SCHEMA || v_moment), hashtext(NEW.queue)) ELSE true END)
    THEN
        PERFORM pg_notify(TG_TABLE_SCHEMA, E'sql\n' || (date_part('epoch', now() - v_young) * 1e6)::bigint || ' ' || NEW.queue);
    END IF;
    RETURN NULL;
END $$;

DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = 'sql_send'::regclass AND tgname = 'wake_at_commit') THEN
        CREATE CONSTRAINT TRIGGER wake_at_commit AFTER INSERT ON sql_send INITIALLY DEFERRED
        FOR EACH ROW EXECUTE FUNCTION wake_at_commit();
    END IF;
END $$;

-- Sends to a queue, or publishes to a topic, from any client. Returns a row for each queue that the message went to.
CREATE OR REPLACE FUNCTION send(
    queue text DEFAULT NULL, payload text DEFAULT NULL, topic text DEFAULT NULL, type text DEFAULT NULL,
    headers jsonb DEFAULT NULL, delay interval DEFAULT NULL, at timestamptz DEFAULT NULL, ttl interval DEFAULT NULL,
    priority text DEFAULT 'NORMAL', ordering_key text DEFAULT NULL, group_key text DEFAULT NULL,
    dedup_key text DEFAULT NULL, at_most_once boolean DEFAULT false, debounce_key text DEFAULT NULL,
    quiet interval DEFAULT NULL, longest_wait interval DEFAULT NULL)
RETURNS TABLE (sent_to text, id bigint, duplicate boolean)
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    v_name text := coalesce(queue, topic);
    v_now bigint := date_part('epoch', clock_timestamp()) * 1e6;
    v_priority integer := array_position(ARRAY['HIGH', 'NORMAL', 'LOW'], upper(priority)) - 1;
    v_century CONSTANT interval := '36525 days';
    v_queues text[] := ARRAY[v_name];
    v_headers text;
    v_fault text;
    v_windows bigint[];
    v_max_bytes bigint;
    v_copies integer[];
    v_payload bytea;
    v_ids bigint[];
    v_duplicates boolean[];
    v_unrouted boolean := false;
BEGIN
    v_fault := coalesce(
        CASE
            WHEN (queue IS NULL) = (topic IS NULL) THEN 'Give either queue or topic'
            WHEN v_name LIKE 'txqueue.%' THEN 'The name must not start with ''txqueue.'', which is reserved'
            WHEN payload IS NULL THEN 'payload must not be null'
            WHEN delay IS NOT NULL AND at IS NOT NULL THEN 'delay and at conflict: give one of them'
            WHEN ordering_key IS NOT NULL AND group_key IS NOT NULL THEN 'ordering_key and group_key conflict: give one of them'
            WHEN (debounce_key IS NULL) <> (quiet IS NULL) OR (quiet IS NULL AND longest_wait IS NOT NULL)
                THEN 'Give both debounce_key and quiet, with or without longest_wait'
            WHEN debounce_key IS NOT NULL AND num_nonnulls(ordering_key, group_key, dedup_key, delay, at) > 0
                THEN 'debounce conflicts with ordering_key, group_key, dedup_key, delay and at'
            WHEN quiet NOT BETWEEN '0' AND v_century THEN 'The quiet period must be between zero and 100 years'
            WHEN longest_wait < quiet THEN 'longest_wait must not be shorter than the quiet period'
            WHEN longest_wait > v_century THEN 'longest_wait must be between zero and 100 years'
            WHEN delay NOT BETWEEN '0' AND v_century THEN 'delay must be between zero and 100 years'
            WHEN ttl NOT BETWEEN '1 ms' AND v_century THEN 'ttl must be between a millisecond and 100 years'
            WHEN at NOT BETWEEN '1970-01-01Z' AND '9999-12-31Z' THEN 'at must be in the years 1970 to 9999'
            WHEN v_priority IS NULL THEN 'priority must be HIGH, NORMAL or LOW'
            WHEN jsonb_typeof(headers) <> 'object' THEN 'headers must be a JSON object'
        END,
        text_fault('The queue or topic name', v_name, 128, true),
        text_fault('type', type, 128, true),
        text_fault('ordering_key', ordering_key, 512, false),
        text_fault('group_key', group_key, 512, false),
        text_fault('dedup_key', dedup_key, 512, false),
        text_fault('debounce_key', debounce_key, 512, false));
    IF v_fault IS NULL AND headers IS NOT NULL THEN
        SELECT '{' || string_agg(to_json(h.key) || ':' || to_json(h.value), ',') || '}',
               coalesce(min(text_fault('A header name', h.key, 128, true)), CASE
                   WHEN bool_or(h.value IS NULL) THEN 'A header value must not be null'
                   WHEN sum(octet_length(h.key || h.value)) > 65536 THEN 'headers are larger than the limit of 64 KiB'
               END)
        INTO v_headers, v_fault FROM jsonb_each_text(headers) h;
    END IF;
    IF v_fault IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = v_fault;
    END IF;

    IF topic IS NOT NULL THEN
        SELECT coalesce(array_agg(s.queue ORDER BY s.queue), v_queues), count(*) = 0 INTO v_queues, v_unrouted
        FROM subscription s WHERE s.topic = send.topic;
    END IF;
    -- The last figures are the defaults of the settings, for a table that no node has filled yet.
    SELECT array_agg(coalesce(l.dedup_window, 86400000000) ORDER BY q.n), min(coalesce(l.payload_bytes, 8388608))
    INTO v_windows, v_max_bytes
    FROM unnest(v_queues) WITH ORDINALITY AS q (name, n)
    LEFT JOIN LATERAL (SELECT * FROM send_limit l WHERE l.queue IN (q.name, '') ORDER BY l.queue DESC LIMIT 1) l ON true;
    IF octet_length(payload) > v_max_bytes THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'payload is %s bytes, over the limit of %s (txqueue.max-payload-size)', octet_length(payload), v_max_bytes);
    END IF;
    PERFORM payload::json;

    v_payload := convert_to(btrim(payload, E' \t\r\n'), 'UTF8');
    IF num_nonnulls(topic, delay, at, ttl, ordering_key, group_key, dedup_key, debounce_key) = 0 THEN
        -- Most sends are spared the arrays, which cost more than the insert.
        INSERT INTO message (enqueued_at, due_at, state, priority, tier, at_most_once, queue, type, codec, headers, payload)
        VALUES (v_now, v_now, 0, v_priority, v_priority, send.at_most_once IS TRUE, v_name, send.type, 'json', v_headers, v_payload)
        RETURNING ARRAY[message.id], ARRAY[false] INTO v_ids, v_duplicates;
    ELSE
        v_copies := ARRAY[cardinality(v_queues)];
        SELECT array_agg(m.id), array_agg(m.duplicate) INTO v_ids, v_duplicates FROM insert_messages(
            v_now, p_queue => v_queues,
            p_state => array_fill(CASE WHEN v_unrouted THEN 4 WHEN num_nonnulls(ordering_key, group_key, debounce_key) = 0 THEN 0 ELSE 3 END,
                                  v_copies),
            p_at => array_fill((date_part('epoch', at) * 1e6)::bigint, v_copies),
            p_delay => array_fill((date_part('epoch', coalesce(delay, quiet)) * 1e6)::bigint, v_copies),
            p_longest_wait => array_fill((date_part('epoch', coalesce(longest_wait, 10 * quiet)) * 1e6)::bigint, v_copies),
            p_ttl => array_fill((date_part('epoch', ttl) * 1e6)::bigint, v_copies),
            p_priority => array_fill(v_priority, v_copies),
            p_ordering_key => array_fill(ordering_key, v_copies),
            p_group => array_fill(group_key, v_copies),
            p_key => array_fill(coalesce(dedup_key, debounce_key), v_copies),
            p_dedup_window => CASE WHEN dedup_key IS NOT NULL AND NOT v_unrouted THEN v_windows END,
            p_at_most_once => array_fill(at_most_once, v_copies),
            p_type => array_fill(type, v_copies),
            p_headers => array_fill(v_headers, v_copies),
            p_payload => array_fill(v_payload, v_copies)) m;
    END IF;

    FOR id, duplicate, sent_to IN SELECT * FROM unnest(v_ids, v_duplicates, v_queues) LOOP
        -- The snapshot hides the key's holder, which committed after this transaction began and may have run out since.
        IF id = 0 AND clock_timestamp() - now() >= v_windows[array_position(v_queues, sent_to)] * interval '1 microsecond' THEN
            RAISE serialization_failure USING MESSAGE = format(
                'This transaction is older than the dedup-window of %s, and cannot tell whether the key is free. Retry it', sent_to);
        END IF;
        IF NOT duplicate THEN
            INSERT INTO sql_send VALUES (v_now, sent_to);
        END IF;
        RETURN NEXT;
    END LOOP;

    IF v_unrouted THEN
        -- A notice for the topic's dead-letter listeners.
        FOR v_name IN SELECT s.queue FROM subscription s WHERE s.topic = 'txqueue.dead.' || send.topic LOOP
            PERFORM insert_messages(v_now, p_queue => ARRAY[v_name], p_state => '{0}', p_priority => '{1}', p_key => ARRAY[id::text],
                                    p_type => ARRAY[type], p_headers => ARRAY[v_headers], p_payload => ARRAY[convert_to(id::text, 'UTF8')]);
            INSERT INTO sql_send VALUES (v_now, v_name);
        END LOOP;
    END IF;
END $$;

-- Settling

-- Unblocks the next message of each ordering key whose holder this transaction has deleted. That takes no lock of the queue,
-- since everyone else sees either the old holder or the new one. A key gets a nudge instead if its next message is not due,
-- is locked or is yet to come, and always under a fixed snapshot, which may hide an earlier one.
-- Only a dead letter that was moved in can hold the key too, so the search skips the entries that earlier holders have left.
CREATE OR REPLACE FUNCTION hand_on(p_now bigint, p_queues text[], p_keys text[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off AS $$
BEGIN
    WITH handed AS (
        UPDATE message SET state = 0, due_at = p_now
        WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM message WHERE ctid = ANY (ARRAY(
                SELECT head.ctid FROM unnest(p_queues, p_keys) AS k (queue, name), LATERAL (
                    SELECT ctid, state, due_at FROM message
                    WHERE queue = k.queue AND ordering_key = k.name AND state >= 2 ORDER BY state, id LIMIT 1
                ) head
                WHERE head.state = 3 AND head.due_at <= p_now AND current_setting('transaction_isolation') = 'read committed'))
            FOR UPDATE SKIP LOCKED))
        RETURNING queue, ordering_key
    )
    INSERT INTO nudge (due_at, queue, ordering_key)
    SELECT p_now, * FROM unnest(p_queues, p_keys) AS k (queue, name) WHERE (queue, name) NOT IN (TABLE handed);
END $$;

-- Deletes the messages that are still under these tokens, and returns the positions in p_ids of those that are not.
-- An id is matched to its own token only: a stale delivery and a fresh one of a message can meet in one call.
CREATE OR REPLACE FUNCTION ack_messages(p_now bigint, p_ids bigint[], p_tokens bigint[]) RETURNS integer[]
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET lock_timeout = '2s' AS $$
DECLARE
    v_fenced integer[];
    v_queues text[];
    v_keys text[];
BEGIN
    WITH gone AS (
        DELETE FROM message WHERE id = ANY (p_ids) AND ((id, lease_token) IN (SELECT unnest(p_ids), unnest(p_tokens))) IS TRUE
        RETURNING id, lease_token, queue, ordering_key, group_key, CASE WHEN debounce_by > 0 THEN dedup_key END AS debounce_key
    ), nudged AS (
        INSERT INTO nudge (due_at, queue, group_key, debounce_key)
        SELECT DISTINCT p_now, queue, group_key, debounce_key FROM gone WHERE coalesce(group_key, debounce_key) IS NOT NULL
    )
    SELECT CASE WHEN count(*) = cardinality(p_ids) THEN '{}' ELSE ARRAY(
               SELECT n::integer FROM unnest(p_ids, p_tokens) WITH ORDINALITY AS m (id, token, n)
               WHERE (id, token) NOT IN (SELECT id, lease_token FROM gone)) END,
           array_agg(queue) FILTER (WHERE ordering_key IS NOT NULL), array_agg(ordering_key) FILTER (WHERE ordering_key IS NOT NULL)
    INTO v_fenced, v_queues, v_keys FROM gone;
    IF v_keys IS NOT NULL THEN
        PERFORM hand_on(p_now, v_queues, v_keys);
    END IF;
    RETURN v_fenced;
END $$;

-- The same for one message without a key or group, at a third of the cost: a transactional listener pays it every time.
-- With p_or_abort, a lost lease is an error, which stops a COMMIT that was sent along.
CREATE OR REPLACE FUNCTION ack_one(p_id bigint, p_token bigint, p_or_abort boolean) RETURNS boolean
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_seqscan = off AS $$
BEGIN
    DELETE FROM message WHERE id = p_id AND lease_token = p_token;
    IF p_or_abort AND NOT FOUND THEN
        RAISE SQLSTATE 'TXQ01' USING MESSAGE = format('The lease on message %s is lost', p_id);
    END IF;
    RETURN FOUND;
END $$;

-- Gives locked messages the values that Java has worked out, and ends their leases.
CREATE OR REPLACE FUNCTION change_messages(
    p_id bigint[], p_state integer[], p_tier integer[], p_due bigint[], p_expires bigint[], p_attempts integer[],
    p_crashes integer[], p_started boolean[], p_wants_reply boolean[], p_failing_since bigint[], p_unknown_since bigint[],
    p_debounce_by bigint[], p_died bigint[], p_reason text[], p_error text[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_nestloop = off AS $$
BEGIN
    UPDATE message m
    SET lease_token = NULL, state = c.state, tier = c.tier, due_at = c.due, expires_at = c.expires, attempts = c.attempts,
        crashes = c.crashes, started = c.started, wants_reply = c.wants_reply, failing_since = c.failing_since,
        unknown_since = c.unknown_since, debounce_by = c.debounce_by, died_at = c.died, dead_reason = c.reason, last_error = c.error
    FROM unnest(p_id, p_state, p_tier, p_due, p_expires, p_attempts, p_crashes, p_started, p_wants_reply, p_failing_since,
                p_unknown_since, p_debounce_by, p_died, p_reason, p_error)
         AS c (id, state, tier, due, expires, attempts, crashes, started, wants_reply, failing_since,
               unknown_since, debounce_by, died, reason, error)
    WHERE m.id = ANY (p_id) AND m.id = c.id;
END $$;

-- Deletes leases whose messages the node has settled. A failover may have lost those commits, and a running message is
-- found only through its lease, so one that still holds any stays until it runs out. A lease too young to have lived
-- through a failover is spared the check, as a busy queue's leases are.
CREATE OR REPLACE FUNCTION retire(p_now bigint, p_tokens bigint[]) RETURNS void
LANGUAGE plpgsql STRICT SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    DELETE FROM lease WHERE token = ANY (ARRAY(
        SELECT token FROM lease l
        WHERE token = ANY (p_tokens) AND (
            leased_at BETWEEN p_now - 250000 AND p_now
            OR NOT EXISTS (SELECT FROM message m WHERE m.id = ANY (l.message_ids) AND m.lease_token = l.token))
        FOR UPDATE SKIP LOCKED));
END $$;

-- Leasing

-- Takes the lock under which a queue's nudges are read. Each later statement must see what its last holder committed.
CREATE OR REPLACE FUNCTION lock_nudges(p_queue text) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET lock_timeout = '2s' AS $$
BEGIN
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE EXCEPTION 'TxQueue''s own transactions must run at READ COMMITTED';
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext(current_schema()), hashtext(p_queue));
END $$;

-- The blocked messages that these groups have room for, most urgent first within each. p_permits says how many of
-- each group may be ready at once, or is null.
CREATE OR REPLACE FUNCTION next_in_groups(p_now bigint, p_queue text, p_groups text[], p_permits integer[], p_concurrency integer)
RETURNS bigint[]
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off AS $$
BEGIN
    RETURN ARRAY(
        SELECT next.id FROM unnest(p_groups, p_permits) AS g (name, permits),
        LATERAL (SELECT greatest(0, least(p_concurrency - count(*), g.permits - count(*) FILTER (WHERE state = 0))) AS places
                 FROM message WHERE queue = p_queue AND group_key = g.name AND state < 2) free,
        LATERAL (
            SELECT due.id FROM generate_series(0, 2) AS p (n), LATERAL (
                SELECT id FROM message
                WHERE queue = p_queue AND group_key = g.name AND state = 3 AND priority = p.n AND due_at <= p_now
                ORDER BY due_at, id LIMIT free.places) due
            WHERE NOT EXISTS (SELECT FROM queue_group WHERE queue = p_queue AND group_key = g.name AND paused_until + 0 > p_now)
            LIMIT free.places) next);
END $$;

-- What Unblocker does in Java, without a round trip: it reads a queue's nudges, and unblocks the next message of each
-- key and the next few of each group. Returns how many it read, up to which time, and how many messages it unblocked.
-- It leaves the queue to Java, and returns -1 nudges, if any is of another kind or if p_concurrency is -1.
CREATE OR REPLACE FUNCTION unblock_queue(p_now bigint, p_queue text, p_from bigint, p_concurrency integer, p_max integer)
RETURNS bigint[]
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET lock_timeout = '2s' AS $$
DECLARE
    v_rows tid[];
    v_for_java boolean;
    v_nudges integer;
    v_reached bigint;
    v_keys text[];
    v_groups text[];
    v_workflows bigint[];
    v_resumed integer := 0;
    v_heads bigint[];
    v_unblocked integer;
BEGIN
    PERFORM lock_nudges(p_queue);
    SELECT array_agg(ctid), bool_or(num_nonnulls(ordering_key, group_key, workflow_id) = 0), count(*), coalesce(max(due_at), p_from),
           array_agg(DISTINCT ordering_key) FILTER (WHERE ordering_key IS NOT NULL),
           array_agg(DISTINCT group_key) FILTER (WHERE group_key IS NOT NULL),
           array_agg(DISTINCT workflow_id) FILTER (WHERE workflow_id IS NOT NULL)
    INTO v_rows, v_for_java, v_nudges, v_reached, v_keys, v_groups, v_workflows
    FROM (SELECT ctid, * FROM nudge WHERE queue = p_queue AND due_at BETWEEN p_from AND p_now ORDER BY due_at LIMIT p_max) due;
    IF v_workflows IS NOT NULL THEN
        v_resumed := resume_workflows(p_now, p_queue, v_workflows);
    END IF;
    IF v_for_java OR p_concurrency = -1 OR v_resumed = -1 THEN
        RETURN '{-1,0,0}';
    END IF;
    DELETE FROM nudge WHERE ctid = ANY (v_rows);

    v_heads := ARRAY(
        SELECT head.id FROM unnest(v_keys) AS k (name), LATERAL (
            SELECT id, state FROM message WHERE queue = p_queue AND ordering_key = k.name ORDER BY state, id LIMIT 1
        ) head WHERE head.state = 3);
    IF v_groups IS NOT NULL THEN
        -- The lock's last holder may have had a later clock, and used up a nudge for what has come due since.
        v_heads := v_heads || next_in_groups(
            p_now + (date_part('epoch', clock_timestamp() - statement_timestamp()) * 1e6)::bigint,
            p_queue, v_groups, NULL, p_concurrency);
    END IF;

    -- A head joins the back of the line, so that keys and groups take turns.
    -- It may have been moved since it was read. "+ 0" and "||" leave the planner no index but the primary key.
    UPDATE message SET state = 0, due_at = greatest(due_at, p_now)
    WHERE id = ANY (ARRAY(
        SELECT id FROM message WHERE id = ANY (v_heads) AND state + 0 = 3 AND queue || '' = p_queue FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS v_unblocked = ROW_COUNT;
    IF v_unblocked < cardinality(v_heads) THEN
        -- An open cancel has locked a head, and may yet roll back.
        INSERT INTO nudge (due_at, queue, ordering_key, group_key)
        SELECT p_now + 100000, queue, ordering_key, group_key FROM message WHERE id = ANY (v_heads) AND state + 0 = 3;
    END IF;
    RETURN ARRAY[v_nudges, v_reached, v_unblocked + v_resumed];
END $$;

-- Locks messages to follow these heads, each of a head's group and priority: first the ready ones, so that the whole group
-- has had its turn, and then blocked ones. Groups share p_max by their heads, and with many heads only some are followed.
CREATE OR REPLACE FUNCTION lock_followers(
    p_now bigint, p_queue text, p_heads tid[], p_max integer, p_max_bytes bigint, OUT found_rows tid[], OUT found_ids bigint[])
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off AS $$
BEGIN
    -- A node of version 1, which records no settings, would make all of a lost lease's messages ready at once.
    IF EXISTS (SELECT FROM node WHERE settings IS NULL AND seen_at > p_now - 60000000) THEN
        RETURN;
    END IF;
    SELECT array_agg(ctid), array_agg(id) INTO found_rows, found_ids
    FROM (
        SELECT next.ctid, next.id, sum(next.size) OVER (ROWS UNBOUNDED PRECEDING) AS bytes
        FROM (
            SELECT group_key, priority, greatest(64, ceil(p_max * count(*) / sum(count(*)) OVER ())) AS share FROM message
            WHERE ctid = ANY (p_heads) AND group_key || '' IS NOT NULL GROUP BY group_key, priority LIMIT p_max / 64 + 1
        ) head, LATERAL (
            SELECT due.* FROM unnest('{0,3}'::integer[]) AS s (n), LATERAL (
                SELECT ctid, id, octet_length(payload) + coalesce(octet_length(headers), 0) AS size FROM message
                WHERE queue = p_queue AND group_key = head.group_key AND state = s.n AND priority = head.priority
                  AND due_at <= p_now AND tier < 3 AND (s.n = 3 OR array_position(p_heads, ctid) IS NULL)
                ORDER BY due_at, id LIMIT head.share FOR UPDATE SKIP LOCKED) due
            LIMIT head.share
        ) next
        LIMIT p_max
    ) taken
    WHERE bytes <= p_max_bytes;
END $$;

-- Unblocks and leases for each queue, most urgent tier first, up to p_max messages and p_max_bytes. Callers list the
-- queues in one order, because each may be locked until the commit. Each tier's scan starts after a position, so as not
-- to cross the dead index entries that an old snapshot keeps: p_after_due and p_after_id have five to a queue, the last
-- for its nudges. Only queue number p_suspect_from may give a suspect, and only one. With p_apart, each message gets a
-- lease of its own, and the tokens count up from the queue's. Otherwise up to p_followers come after a queue's rows.
-- Until the commit, txqueue.report holds six numbers for each queue that has any to tell: its token, the three of
-- unblock_queue, the size of a message that there was no room for, and how many followers it got.
CREATE OR REPLACE FUNCTION lease_messages(
    p_now bigint, p_node text, p_queues text[], p_tokens bigint[], p_durations bigint[], p_max integer[],
    p_max_bytes bigint[], p_group_limits integer[], p_after_due bigint[], p_after_id bigint[], p_suspect_from integer,
    p_max_nudges integer, p_apart boolean, p_followers integer[])
RETURNS SETOF message
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off AS $$
DECLARE
    v_queue text;
    v_unblocked bigint[];
    v_rows tid[];
    v_ids bigint[];
    v_sizes integer[];
    v_bytes bigint;
    v_kept integer;
    v_follower_rows tid[];
    v_follower_ids bigint[];
    v_report bigint[] := '{}';
    i integer := 0;
BEGIN
    FOREACH v_queue IN ARRAY p_queues LOOP
        i := i + 1;
        v_unblocked := '{0,0,0}';
        IF EXISTS (SELECT FROM nudge WHERE queue = v_queue AND due_at BETWEEN p_after_due[5 * i] AND p_now) THEN
            v_unblocked := unblock_queue(p_now, v_queue, p_after_due[5 * i], p_group_limits[i], p_max_nudges);
        END IF;

        -- LATERAL reads the tiers in turn, and the outer LIMIT stops it from locking any more.
        SELECT array_agg(taken.ctid), array_agg(taken.id), array_agg(taken.size), sum(taken.size), count(*)
        INTO v_rows, v_ids, v_sizes, v_bytes, v_kept
        FROM (
            SELECT due.* FROM unnest(CASE WHEN i = p_suspect_from THEN '{3,0,1,2}' ELSE '{0,1,2}' END::integer[]) AS t (n),
            LATERAL (
                SELECT ctid, id, octet_length(payload) + coalesce(octet_length(headers), 0) AS size FROM message
                WHERE state = 0 AND queue = v_queue AND tier = t.n AND due_at <= p_now
                  AND (due_at, id) > (p_after_due[5 * i - 4 + t.n], p_after_id[5 * i - 4 + t.n])
                ORDER BY due_at, id
                LIMIT CASE WHEN t.n = 3 THEN 1 ELSE p_max[i] END
                FOR UPDATE SKIP LOCKED
            ) due
            WHERE v_unblocked[1] <> -1 AND NOT EXISTS (SELECT FROM queue WHERE name = v_queue AND paused_until > p_now)
            LIMIT p_max[i]
        ) taken;
        WHILE v_bytes > p_max_bytes[i] LOOP
            v_bytes := v_bytes - v_sizes[v_kept];
            v_kept := v_kept - 1;
        END LOOP;
        v_follower_ids := NULL;
        IF p_followers[i] > 0 AND v_kept > 0 THEN
            SELECT * INTO v_follower_rows, v_follower_ids
            FROM lock_followers(p_now, v_queue, v_rows[:v_kept], p_followers[i], p_max_bytes[i] - v_bytes);
        END IF;
        IF v_unblocked[1] <> 0 OR v_sizes[v_kept + 1] IS NOT NULL OR v_follower_ids IS NOT NULL THEN
            v_report := v_report || p_tokens[i] || v_unblocked
                || ARRAY[coalesce(v_sizes[v_kept + 1], 0), coalesce(cardinality(v_follower_ids), 0)]::bigint[];
        END IF;
        CONTINUE WHEN v_kept = 0;

        IF v_bytes > 32768 OR v_follower_ids IS NOT NULL THEN
            -- The commit follows the last row sent, so a node that stops reading would keep these locks.
            PERFORM set_config('tcp_user_timeout', '10000', true);
        END IF;
        IF p_apart THEN
            INSERT INTO lease SELECT p_tokens[i] + n - 1, p_now, p_now + p_durations[i], p_durations[i], v_queue, p_node, ARRAY[id]
            FROM unnest(v_ids[:v_kept]) WITH ORDINALITY AS kept (id, n);
            -- A join would leave the planner a choice.
            RETURN QUERY UPDATE message SET state = 1, lease_token = p_tokens[i] + array_position(v_ids, id) - 1
            WHERE ctid = ANY (v_rows[:v_kept]) RETURNING *;
            CONTINUE;
        END IF;
        INSERT INTO lease VALUES (p_tokens[i], p_now, p_now + p_durations[i], p_durations[i], v_queue, p_node,
                                  v_ids[:v_kept] || v_follower_ids);
        RETURN QUERY UPDATE message SET state = 1, lease_token = p_tokens[i] WHERE ctid = ANY (v_rows[:v_kept]) RETURNING *;
        IF v_follower_ids IS NOT NULL THEN
            RETURN QUERY UPDATE message SET state = 1, lease_token = p_tokens[i] WHERE ctid = ANY (v_follower_rows) RETURNING *;
        END IF;
    END LOOP;
    PERFORM set_config('txqueue.report', v_report::text, true);
END $$;

-- The first waiting entry of each tier of each queue, read from the head of the index; tier 4 is the queue's nudges.
-- It passes over stale messages, so that a worker starts behind them while the sweeper deletes them.
CREATE OR REPLACE FUNCTION first_waiting(p_now bigint, p_queues text[])
RETURNS TABLE (queue text, tier integer, due_at bigint, id bigint)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off AS $$
BEGIN
    RETURN QUERY
    SELECT q.name, t.tier, head.due_at, head.id FROM unnest(p_queues) AS q (name), generate_series(0, 3) AS t (tier), LATERAL (
        SELECT m.due_at, m.id FROM message m
        WHERE m.state = 0 AND m.queue = q.name AND m.tier = t.tier
          AND (m.expires_at <= p_now AND NOT (m.at_most_once AND m.started)) IS NOT TRUE
        ORDER BY m.due_at, m.id LIMIT 1) head
    UNION ALL
    SELECT q.name, 4, head.due_at, 0::bigint FROM unnest(p_queues) AS q (name), LATERAL (
        SELECT n.due_at FROM nudge n WHERE n.queue = q.name ORDER BY n.due_at LIMIT 1) head;
END $$;

CREATE OR REPLACE FUNCTION has_stale_message(p_now bigint) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off AS $$
BEGIN
    RETURN EXISTS (SELECT FROM message WHERE expires_at <= p_now AND state IN (0, 3) AND NOT (at_most_once AND started));
END $$;

-- Workflows

-- Adds an entry for each workflow that is still under its token, and deletes the signal that the entry has taken.
-- Without p_wait, it passes over a workflow that someone else has locked. Returns the workflows as it locked them.
CREATE OR REPLACE FUNCTION append_records(
    p_wait boolean, p_workflow bigint[], p_token bigint[], p_began bigint[], p_recorded bigint[], p_due bigint[],
    p_first_call bigint[], p_last_call bigint[], p_calls integer[], p_ordinal integer[], p_occurrence integer[], p_name text[],
    p_kind text[], p_state text[], p_type text[], p_error text[], p_codec text[], p_result bytea[], p_signal bigint[],
    p_ends_failures boolean[])
RETURNS TABLE (locked_id bigint, locked_token bigint, is_cancelled boolean)
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    v_ids bigint[];
    v_tokens bigint[];
    v_cancelled boolean[];
BEGIN
    IF p_wait THEN
        PERFORM FROM message WHERE id = ANY (p_workflow) FOR UPDATE;
    END IF;
    SELECT array_agg(id), array_agg(lease_token), array_agg(cancelled) INTO v_ids, v_tokens, v_cancelled
    FROM (SELECT id, lease_token, cancelled FROM message WHERE id = ANY (p_workflow) FOR UPDATE SKIP LOCKED) locked;

    INSERT INTO workflow_record (workflow_id, lease_token, began_at, recorded_at, due_at, first_call, last_call, calls,
                                 ordinal, occurrence, name, kind, state, type, error, codec, result)
    SELECT * FROM unnest(p_workflow, p_token, p_began, p_recorded, p_due, p_first_call, p_last_call, p_calls,
                         p_ordinal, p_occurrence, p_name, p_kind, p_state, p_type, p_error, p_codec, p_result) AS e (id, token)
    WHERE token = v_tokens[array_position(v_ids, id)];

    FOR i IN 1..cardinality(p_workflow) LOOP
        IF p_signal[i] IS NOT NULL AND p_token[i] = v_tokens[array_position(v_ids, p_workflow[i])] THEN
            DELETE FROM workflow_signal WHERE workflow_id = p_workflow[i] AND name = p_name[i] AND id = p_signal[i];
        END IF;
        IF p_ends_failures[i] AND p_workflow[i] = ANY (v_ids) THEN
            UPDATE message SET attempts = 0, crashes = 0, failing_since = NULL, started = true
            WHERE id = p_workflow[i] AND lease_token = p_token[i];
        END IF;
    END LOOP;
    RETURN QUERY SELECT * FROM unnest(v_ids, v_tokens, v_cancelled);
END $$;

-- The usual case of Resumer, without a round trip: it makes the workflows due whose signal has come or whose calls have
-- ended, and returns how many. It changes nothing, and returns -1, if any is gone, moved, unstarted, locked or blocked.
CREATE OR REPLACE FUNCTION resume_workflows(p_now bigint, p_queue text, p_ids bigint[]) RETURNS integer
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off AS $$
DECLARE
    v_usual integer;
    v_answered bigint[];
    v_locked bigint[];
BEGIN
    SELECT count(*) FILTER (WHERE m.queue = p_queue AND m.started AND m.state <> 3),
           array_agg(m.id) FILTER (WHERE m.state = 0 AND m.due_at > p_now AND (
               SELECT r.state = 'WAITING' AND r.due_at = m.due_at AND CASE r.kind
                   WHEN 'SLEEP' THEN false
                   WHEN 'SIGNAL' THEN EXISTS (SELECT FROM first_signal(m.id, r.name, r.due_at))
                   ELSE (SELECT c.message_id FROM workflow_call c
                         WHERE c.workflow_id = m.id AND c.ended = false AND c.message_id BETWEEN r.first_call AND r.last_call
                         ORDER BY c.message_id DESC LIMIT 1) IS NULL END
               FROM workflow_record r WHERE r.workflow_id = m.id ORDER BY r.ordinal DESC LIMIT 1))
    INTO v_usual, v_answered FROM message m WHERE m.id = ANY (p_ids);
    IF v_usual < cardinality(p_ids) THEN
        RETURN -1;
    ELSIF v_answered IS NULL THEN
        RETURN 0;
    END IF;
    v_locked := ARRAY(
        SELECT id FROM message WHERE id = ANY (v_answered) AND state + 0 = 0 AND queue || '' = p_queue AND due_at > p_now
        FOR UPDATE SKIP LOCKED);
    IF cardinality(v_locked) < cardinality(v_answered) THEN
        RETURN -1;
    END IF;
    UPDATE message SET due_at = p_now, expires_at = expires_at - due_at + p_now WHERE id = ANY (v_locked);
    RETURN cardinality(v_locked);
END $$;

CREATE OR REPLACE FUNCTION records_between(p_workflow bigint, p_first integer, p_last integer) RETURNS SETOF workflow_record
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off AS $$
BEGIN
    RETURN QUERY SELECT * FROM workflow_record WHERE workflow_id = p_workflow AND ordinal BETWEEN p_first AND p_last ORDER BY ordinal;
END $$;

CREATE OR REPLACE FUNCTION first_signal(p_workflow bigint, p_name text, p_until bigint) RETURNS SETOF workflow_signal
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off AS $$
BEGIN
    RETURN QUERY SELECT * FROM workflow_signal WHERE workflow_id = p_workflow AND name = p_name AND sent_at <= p_until
                 ORDER BY id LIMIT 1;
END $$;

-- This may run in a listener's transaction. Each row is looked up by itself, because a join could read all of a workflow's
-- calls for each.
CREATE OR REPLACE FUNCTION end_calls(p_workflow bigint[], p_call bigint[], p_error text[], p_codec text[], p_result bytea[])
RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off AS $$
BEGIN
    UPDATE workflow_call c SET ended = true, error = e.error, codec = e.codec, result = e.result
    FROM unnest(p_workflow, p_call, p_error, p_codec, p_result) AS e (workflow, id, error, codec, result), LATERAL (
        SELECT ctid FROM workflow_call WHERE workflow_id = e.workflow AND ended = false AND message_id = e.id LIMIT 1) open
    WHERE c.ctid = open.ctid;
END $$;

-- Journals

-- Stores log lines, progress and checkpoints for the messages that are still under their tokens, and passes over one
-- that someone else has locked. An array is null if no write is of its kind. Returns the messages as it locked them.
CREATE OR REPLACE FUNCTION write_journals(
    p_now bigint, p_id bigint[], p_token bigint[], p_line text[], p_done bigint[], p_total bigint[], p_codec text[],
    p_checkpoint bytea[])
RETURNS TABLE (locked_id bigint, locked_token bigint)
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    v_ids bigint[];
    v_tokens bigint[];
BEGIN
    SELECT array_agg(id), array_agg(lease_token) INTO v_ids, v_tokens
    FROM (SELECT id, lease_token FROM message WHERE id = ANY (p_id) FOR UPDATE SKIP LOCKED) locked;
    IF p_line IS NOT NULL THEN
        INSERT INTO log_line (message_id, logged_at, line)
        SELECT id, p_now, line FROM unnest(p_id, p_token, p_line) AS w (id, token, line)
        WHERE line IS NOT NULL AND token = v_tokens[array_position(v_ids, id)];
    END IF;
    -- Two writes for one message come from threads that run side by side, so either may be the later.
    IF p_done IS NOT NULL THEN
        INSERT INTO progress (message_id, done, total)
        SELECT DISTINCT ON (id) id, done, total FROM unnest(p_id, p_token, p_done, p_total) AS w (id, token, done, total)
        WHERE done IS NOT NULL AND token = v_tokens[array_position(v_ids, id)]
        ON CONFLICT (message_id) DO UPDATE SET done = excluded.done, total = excluded.total;
    END IF;
    IF p_codec IS NOT NULL THEN
        INSERT INTO progress (message_id, codec, checkpoint)
        SELECT DISTINCT ON (id) id, codec, state FROM unnest(p_id, p_token, p_codec, p_checkpoint) AS w (id, token, codec, state)
        WHERE codec IS NOT NULL AND token = v_tokens[array_position(v_ids, id)]
        ON CONFLICT (message_id) DO UPDATE SET codec = excluded.codec, checkpoint = excluded.checkpoint;
    END IF;
    RETURN QUERY SELECT * FROM unnest(v_ids, v_tokens);
END $$;
