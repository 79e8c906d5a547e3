package dev.txqueue.brokers;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A real broker, as the tests that hold for both need it. A channel is a Kafka topic or a bound RabbitMQ queue. */
interface Broker extends AutoCloseable {

    /** No channel takes a message of this many bytes. */
    int TOO_LARGE = 300_000;

    /** A message as another program sees it. */
    record Record(
            @Nullable String key,
            Map<String, String> headers,
            @Nullable String body) {}

    /** The settings that point an application at the broker. */
    List<String> connection();

    String relay(String queue, String channel);

    String inbox(String queue, String channel);

    void create(String channel) throws Exception;

    void delete(String channel) throws Exception;

    void send(String channel, List<Record> records) throws Exception;

    /** Waits for at least this many messages. */
    List<Record> read(String channel, int count) throws Exception;

    /** Whether the inbox of this queue has acknowledged all that the channel holds. Stop the inbox first. */
    boolean isAcknowledged(String channel, String queue) throws Exception;

    /** Sends SIGKILL. */
    void kill();

    void restart();
}
