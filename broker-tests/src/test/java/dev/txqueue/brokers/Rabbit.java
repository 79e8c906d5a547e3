package dev.txqueue.brokers;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.ThrowingFunction;

final class Rabbit implements Broker {

    private static final String KEY = "txqueue-key";

    private final RabbitServer server;

    Rabbit() throws IOException {
        server = new RabbitServer(TOO_LARGE - 1);
    }

    @Override
    public List<String> connection() {
        return List.of("spring.rabbitmq.host=127.0.0.1", "spring.rabbitmq.port=" + server.port());
    }

    @Override
    public String relay(String queue, String channel) {
        return "txqueue.relay." + queue + ".rabbit-exchange=" + channel;
    }

    @Override
    public String inbox(String queue, String channel) {
        return "txqueue.inbox." + queue + ".rabbit-queue=" + channel;
    }

    @Override
    public void create(String channel) throws Exception {
        create(channel, "#", Map.of());
    }

    /** A topic exchange and a queue, both of this name. */
    void create(String name, String binding, Map<String, Object> arguments) throws Exception {
        call(channel -> {
            channel.exchangeDeclare(name, "topic", true);
            channel.queueDeclare(name, true, false, false, arguments);
            return channel.queueBind(name, name, binding);
        });
    }

    @Override
    public void send(String name, List<Record> records) throws Exception {
        call(channel -> {
            channel.confirmSelect();
            for (Record record : records) {
                Map<String, Object> headers = new HashMap<>(record.headers());
                if (record.key() != null) {
                    headers.put(KEY, record.key());
                }
                AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                        .headers(headers)
                        .messageId(fittingId(record))
                        .build();
                channel.basicPublish("", name, properties, record.body().getBytes(StandardCharsets.UTF_8));
            }
            return channel.waitForConfirms();
        });
    }

    @Override
    public List<Record> read(String name, int count) throws Exception {
        return readRaw(name, count).stream().map(Rabbit::record).toList();
    }

    List<GetResponse> readRaw(String queue, int count) throws Exception {
        return call(channel -> {
            List<GetResponse> messages = new ArrayList<>();
            Services.await().until(() -> {
                for (GetResponse next; (next = channel.basicGet(queue, true)) != null; ) {
                    messages.add(next);
                }
                return messages.size() >= count;
            });
            return messages;
        });
    }

    @Override
    public boolean isAcknowledged(String name, String queue) throws Exception {
        Services.await().until(() -> call(channel -> channel.consumerCount(name)) == 0);
        return call(channel -> channel.messageCount(name)) == 0;
    }

    void setMemoryAlarm(boolean on) {
        server.setMemoryAlarm(on);
    }

    @Override
    public void delete(String name) throws Exception {
        call(channel -> channel.queueDelete(name));
    }

    <T> T call(ThrowingFunction<Channel, T> work) throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost("127.0.0.1");
        factory.setPort(server.port());
        factory.setAutomaticRecoveryEnabled(false);
        try (Connection connection = factory.newConnection()) {
            return work.applyWithException(connection.createChannel());
        }
    }

    @Override
    public void kill() {
        server.kill();
    }

    @Override
    public void restart() {
        server.restart();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    /** A program that copies a relayed message's headers copies its properties too. */
    private static @Nullable String fittingId(Record record) {
        String id = record.headers().get("txqueue-id");
        return id != null && id.length() < 256 ? id : null;
    }

    private static Record record(GetResponse message) {
        Map<String, String> headers = new HashMap<>();
        message.getProps().getHeaders().forEach((name, value) -> headers.put(name, value.toString()));
        String key = headers.remove(KEY);
        return new Record(key, headers, new String(message.getBody(), StandardCharsets.UTF_8));
    }
}
