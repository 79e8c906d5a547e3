-- Where each inbox has got to in a Kafka partition or a RabbitMQ stream. A row commits with the messages before it.
CREATE TABLE IF NOT EXISTS ${name}_inbox_position (
    queue   varbinary(600) NOT NULL,
    source  varbinary(600) NOT NULL,
    reached varbinary(100) NOT NULL,
    PRIMARY KEY (queue, source)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
