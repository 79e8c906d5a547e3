-- The default method compresses about 70 MB a second, inside the sender's transaction. Stored values stay as they are.
DO $$
BEGIN
    ALTER TABLE message ALTER payload SET COMPRESSION lz4;
    ALTER TABLE history ALTER payload SET COMPRESSION lz4, ALTER result SET COMPRESSION lz4;
    ALTER TABLE reply ALTER payload SET COMPRESSION lz4;
    ALTER TABLE attempt ALTER error SET COMPRESSION lz4;
    ALTER TABLE progress ALTER checkpoint SET COMPRESSION lz4;
    ALTER TABLE workflow_record ALTER result SET COMPRESSION lz4;
    ALTER TABLE workflow_signal ALTER payload SET COMPRESSION lz4;
    ALTER TABLE workflow_call ALTER result SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    NULL; -- The server was built without it.
END $$;
