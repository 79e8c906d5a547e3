-- Where each inbox has got to in a Kafka partition or a RabbitMQ stream. A row commits with the messages before it.
CREATE TABLE inbox_position (
    queue   text COLLATE "C" NOT NULL,
    source  text COLLATE "C" NOT NULL,
    reached text NOT NULL,
    PRIMARY KEY (queue, source)
);
