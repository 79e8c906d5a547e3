-- Set where dedup_key is a debounce key, as in message.
ALTER TABLE history ADD COLUMN debounce_by bigint;

CREATE INDEX history_dedup ON history (queue, dedup_key, id) WHERE dedup_key IS NOT NULL;

-- The step of a workflow in which it failed.
ALTER TABLE attempt ADD COLUMN step text;

-- The settings of the queues that it listens to.
ALTER TABLE node ADD COLUMN settings text;

-- How often listeners were called, and the microseconds that they took.
ALTER TABLE throughput ADD COLUMN calls bigint, ADD COLUMN call_time bigint;

-- A row for each message that the function send has stored, until a node adds it to throughput. A counter would make
-- senders wait for each other, and an index would slow them.
CREATE TABLE sql_send (
    sent_at bigint NOT NULL,
    queue   text COLLATE "C" NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000);
-- Without it, a publication of all tables would make deletes fail.
ALTER TABLE sql_send REPLICA IDENTITY FULL;
-- The function runs with its caller's rights, so whoever can send today must be able to after the upgrade.
DO $$
DECLARE
    v_role text;
BEGIN
    FOR v_role IN
        SELECT CASE WHEN grantee = 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
        FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
        WHERE oid = 'message'::regclass AND privilege_type = 'INSERT'
    LOOP
        EXECUTE 'GRANT INSERT ON sql_send TO ' || v_role;
    END LOOP;
END $$;
