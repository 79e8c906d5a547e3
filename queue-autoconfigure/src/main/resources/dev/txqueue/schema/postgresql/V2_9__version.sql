-- The last script of version 2. The default tells the version of a schema whose rows are gone.
ALTER TABLE schema_version ALTER COLUMN version SET DEFAULT 2;

-- Only the origin of version 1 is ever read.
INSERT INTO schema_version VALUES (2, 0) ON CONFLICT DO NOTHING;
