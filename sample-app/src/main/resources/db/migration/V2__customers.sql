CREATE TABLE customers (
    name text PRIMARY KEY,
    zone text NOT NULL
);
