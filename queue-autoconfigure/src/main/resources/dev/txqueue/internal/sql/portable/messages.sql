-- Statements that MySQL, MariaDB and H2 share.
-- The index hints stand in comments that only MySQL and MariaDB read. See the folder mysql for why they are needed.

-- name: begin
SELECT ${now}

-- Sending

-- name: assign-dedup-key
UPDATE ${t}dedup SET message_id = :id, expires_at = :expires WHERE queue = :queue AND dedup_key = :key

-- Leasing

-- name: survey-pause
-- The survey's statements are joined in a union. Each gives a queue, a tier, a due time, an id and a size.
SELECT name, 5, 0, 0, 0 FROM ${t}queue WHERE name = :queue AND paused_until > :now

-- name: survey-nudge
SELECT queue, 4, 0, 0, 0 FROM ${t}nudge /*! FORCE INDEX (nudge_due) */
WHERE queue = :queue AND due_at BETWEEN :from AND :now LIMIT 1

-- name: lock-due-messages
SELECT id, queue, tier, group_key, priority FROM ${t}message /*! FORCE INDEX (PRIMARY) */
WHERE id IN (:ids) AND state = 0 AND due_at <= :now FOR UPDATE SKIP LOCKED

-- name: first-release-node
SELECT seen_at FROM ${t}node WHERE settings IS NULL AND seen_at > :since LIMIT 1

-- name: lock-followers
-- With a condition on the queue, H2 would scan that instead.
SELECT id, queue FROM ${t}message /*! FORCE INDEX (PRIMARY) */
WHERE id IN (:ids) AND state IN (0, 3) AND tier < 3 AND due_at <= :now FOR UPDATE SKIP LOCKED

-- name: lease-messages
UPDATE ${t}message /*! FORCE INDEX (PRIMARY) */ SET state = 1, lease_token = :token WHERE id IN (:ids)

-- name: insert-lease
INSERT INTO ${t}lease (token, leased_at, expires_at, duration, queue, node, message_ids)
VALUES (:token, :now, :now + :duration, :duration, :queue, :node, :messageIds)

-- name: try-lock-retired-leases
-- A lease too young to have lived through a failover needs no check of its messages.
SELECT token, CASE WHEN leased_at NOT BETWEEN :youngSince AND :now THEN message_ids END
FROM ${t}lease /*! FORCE INDEX (PRIMARY) */ WHERE token IN (:tokens) FOR UPDATE SKIP LOCKED

-- name: holders
SELECT lease_token FROM ${t}message /*! FORCE INDEX (PRIMARY) */ WHERE id IN (:ids) AND state = 1

-- name: try-lock-leases
SELECT token, leased_at FROM ${t}lease /*! FORCE INDEX (PRIMARY) */ WHERE token IN (:tokens) FOR UPDATE SKIP LOCKED

-- name: renew-leases
UPDATE ${t}lease /*! FORCE INDEX (PRIMARY) */ SET expires_at = :now + duration WHERE token IN (:tokens)

-- Inspection

-- name: queues-with-messages
SELECT DISTINCT queue FROM ${t}message
