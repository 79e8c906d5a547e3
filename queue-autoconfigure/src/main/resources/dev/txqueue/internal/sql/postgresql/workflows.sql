-- Statements about workflows for PostgreSQL.

-- name: append-records
-- If the node is cut off between this and its commit, the server must let go of the rows by itself.
SELECT *, set_config('idle_in_transaction_session_timeout', '10s', true) FROM ${t}append_records(
    :wait, :workflow::bigint[], :token::bigint[], :began::bigint[], :recorded::bigint[], :due::bigint[],
    :firstCall::bigint[], :lastCall::bigint[], :calls::integer[], :ordinal::integer[], :occurrence::integer[], :name::text[],
    :kind::text[], :state::text[], :type::text[], :error::text[], :codec::text[], :result::bytea[], :signal::bigint[],
    :endsFailures::boolean[])

-- name: read-records
SELECT ${record-columns} FROM ${t}records_between(:workflow, :first, :last)

-- name: last-entries
SELECT ${last-entry-columns} FROM unnest(:ids::bigint[]) AS w (id), LATERAL (
    SELECT * FROM ${t}workflow_record WHERE workflow_id = w.id ORDER BY ordinal DESC LIMIT 1) r

-- name: nudge-workflow
INSERT INTO ${t}nudge (due_at, queue, workflow_id)
SELECT DISTINCT * FROM unnest(:due::bigint[], :queue::text[], :workflow::bigint[])

-- name: own-send
-- A fixed snapshot shows no other transaction's row that is as young as this transaction, or its savepoints.
SELECT id FROM ${t}message WHERE id = :id AND age(xmin) <= 0

-- name: first-signal
SELECT id, codec, payload FROM ${t}first_signal(:workflow, :name, :until)

-- name: insert-call
INSERT INTO ${t}workflow_call (workflow_id, message_id, ended) SELECT *, FALSE FROM unnest(:workflow::bigint[], :call::bigint[])

-- name: end-call
SELECT ${t}end_calls(:workflow::bigint[], :call::bigint[], :error::text[], :codec::text[], :result::bytea[])
