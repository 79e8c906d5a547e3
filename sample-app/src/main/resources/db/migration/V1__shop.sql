CREATE TABLE products (
    name        text PRIMARY KEY,
    price_cents integer NOT NULL,
    stock       integer NOT NULL CHECK (stock >= 0)
);

CREATE TABLE orders (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    product     text        NOT NULL REFERENCES products,
    quantity    integer     NOT NULL,
    total_cents bigint      NOT NULL,
    status      text        NOT NULL DEFAULT 'PLACED',
    placed_at   timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON orders (placed_at);

CREATE TABLE timeline (
    order_id bigint NOT NULL REFERENCES orders,
    position bigint GENERATED ALWAYS AS IDENTITY,
    entry    text   NOT NULL,
    PRIMARY KEY (order_id, position)
);

CREATE TABLE daily_sales (
    day         date PRIMARY KEY,
    orders      bigint NOT NULL,
    total_cents bigint NOT NULL
);

INSERT INTO products VALUES ('teapot', 2400, 100000), ('mug', 900, 100000), ('samovar', 18000, 0);
