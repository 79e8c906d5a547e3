CREATE TABLE bare_message (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    lane    integer     NOT NULL DEFAULT 0,
    run_at  timestamptz NOT NULL DEFAULT now(),
    attempt integer     NOT NULL DEFAULT 0,
    payload bytea       NOT NULL
);
CREATE INDEX ON bare_message (lane, run_at, id);
