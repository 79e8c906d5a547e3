-- name: write-journals
SELECT * FROM ${t}write_journals(
    :now, :id::bigint[], :token::bigint[], :line::text[], :done::bigint[], :total::bigint[], :codec::text[], :checkpoint::bytea[])
