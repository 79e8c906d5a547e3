-- Where each inbox has got to in a Kafka partition or a RabbitMQ stream. A row commits with the messages before it.
CREATE TABLE IF NOT EXISTS inbox_position (
    queue   exact_text NOT NULL,
    source  exact_text NOT NULL,
    reached exact_text NOT NULL,
    PRIMARY KEY (queue, source)
);
