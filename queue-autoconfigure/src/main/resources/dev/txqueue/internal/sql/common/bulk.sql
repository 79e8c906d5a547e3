-- Statements that change many messages in the same way. The hints are in comments that only MySQL and MariaDB read.

-- name: redrive-messages
UPDATE ${t}message /*! FORCE INDEX (PRIMARY) */
SET state = :state, tier = priority, due_at = :now, expires_at = NULL, attempts = 0, crashes = 0, started = (NOT at_most_once),
    wants_reply = FALSE, failing_since = NULL, unknown_since = NULL, died_at = NULL, dead_reason = NULL, last_error = NULL
WHERE id IN (:ids)

-- name: try-lock-dedup-keys
SELECT dedup_key FROM ${t}dedup /*! FORCE INDEX (PRIMARY) */ WHERE queue = :queue AND dedup_key IN (:keys) FOR UPDATE SKIP LOCKED
