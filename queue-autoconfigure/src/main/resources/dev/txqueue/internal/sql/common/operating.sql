-- Finding by key and by text, replaying and moving.

-- name: last-with-key
SELECT id FROM ${t}message /*! FORCE INDEX (message_dedup) */
WHERE dedup_key = :key AND queue = :queue ORDER BY id + 0 DESC LIMIT 1

-- name: last-with-key-in-history
SELECT id FROM ${t}history /*! FORCE INDEX (history_dedup) */
WHERE dedup_key = :key AND queue = :queue AND keep_until + 0 > ${now} ORDER BY id + 0 DESC LIMIT 1

-- name: search-columns
m.id, octet_length(m.payload),
CASE WHEN position(:bytes IN m.payload) > 0
       OR position(:text IN (SELECT a.error FROM ${t}attempt a /*! FORCE INDEX (PRIMARY) */
                             WHERE a.message_id = m.id ORDER BY a.message_id DESC, a.id DESC LIMIT 1)) > 0
     THEN 1 ELSE 0 END

-- name: search-messages
SELECT ${search-columns} FROM ${t}message m WHERE m.id IN (:ids)

-- name: search-history
SELECT ${search-columns} FROM ${t}history m WHERE m.id IN (:ids)

-- Replaying

-- name: scan-history-oldest-first
SELECT ${history-summary-columns}
FROM ${t}history WHERE id > :id ORDER BY id LIMIT :limit

-- name: scan-queue-history-oldest-first
SELECT ${history-summary-columns}
FROM ${t}history WHERE queue BETWEEN :queue AND :queue AND id > :id ORDER BY queue, id LIMIT :limit

-- name: scan-history-ids-oldest-first
SELECT ${history-summary-columns}
FROM ${t}history WHERE id IN (:ids) AND id + 0 > :id ORDER BY id LIMIT :limit

-- name: history-sizes
SELECT id, octet_length(payload) FROM ${t}history WHERE id IN (:ids) AND keep_until + 0 > ${now}

-- name: history-to-replay
SELECT queue, priority, ordering_key, group_key, at_most_once, type, source_type, headers, codec, payload
FROM ${t}history WHERE id IN (:ids) ORDER BY id

-- Moving

-- name: ids-of-ordering-keys
SELECT id FROM ${t}message WHERE ordering_key IN (:keys) AND queue = :queue AND state <= :state

-- name: ids-of-debounce-keys
SELECT id FROM ${t}message /*! FORCE INDEX (message_dedup) */
WHERE dedup_key IN (:keys) AND queue = :queue AND debounce_by > 0 AND dead_reason IS NULL

-- name: move-messages
UPDATE ${t}message /*! FORCE INDEX (PRIMARY) */ SET queue = :queue WHERE id IN (:ids)

-- name: reject-letter
UPDATE ${t}message SET dead_reason = 'REJECTED', last_error = :error WHERE id = :id
