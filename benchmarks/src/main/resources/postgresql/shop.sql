CREATE TABLE shop_order (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    number   bigint  NOT NULL,
    customer text    NOT NULL,
    quantity integer NOT NULL
);
