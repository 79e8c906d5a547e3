package dev.txqueue.benchmarks.txqueue;

import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Shop;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/** A producer and consumer that knows only the HTTP API, and has a token for it. */
record ApiClient(int port) {

    private static final String TOKEN = UUID.randomUUID().toString();

    static final Map<String, String> SETTINGS = Map.of(
            "spring.main.web-application-type", "servlet",
            "server.address", "127.0.0.1",
            "server.port", "0",
            "txqueue.web.api", "true",
            "txqueue.web.access.tokens.shop.secret", TOKEN,
            "txqueue.web.access.tokens.shop.rights", "payloads, act");

    private record Received(List<Message> messages) {}

    private record Message(String receipt, Order payload) {}

    private record Settled(List<String> lost) {}

    /** Sends this many copies in one request. */
    void send(String queue, Order order, int copies) {
        if (copies == 1) {
            post("/messages", Map.of("queue", queue, "type", "Order", "payload", order), Object.class);
        } else {
            Object messages = Collections.nCopies(copies, Map.of("type", "Order", "payload", order));
            post("/messages/batch", Map.of("queue", queue, "messages", messages), Object.class);
        }
    }

    void receiveAndAck(int max, Shop shop) {
        List<Message> messages = post("/receive", Map.of("queue", Route.ORDERS, "max", max), Received.class)
                .messages();
        messages.forEach(message -> shop.handle(message.payload()));
        List<String> receipts = messages.stream().map(Message::receipt).toList();
        if (receipts.size() == 1) {
            post("/ack", Map.of("receipt", receipts.get(0)), Object.class);
        } else if (!receipts.isEmpty()) {
            Assert.state(
                    post("/settle", Map.of("ack", receipts), Settled.class)
                            .lost()
                            .isEmpty(),
                    "A lease was lost");
        }
    }

    /** The JDK's newer client hands each request from thread to thread, on the cores that the server needs. */
    private <T> T post(String path, Object body, Class<T> answer) {
        try {
            HttpURLConnection http = (HttpURLConnection) URI.create("http://127.0.0.1:" + port + "/txqueue/api" + path)
                    .toURL()
                    .openConnection();
            http.setDoOutput(true);
            http.setRequestProperty("Content-Type", "application/json");
            http.setRequestProperty("Authorization", "Bearer " + TOKEN);
            try (OutputStream out = http.getOutputStream()) {
                out.write(JsonMapper.shared().writeValueAsBytes(body));
            }
            try (InputStream in = http.getInputStream()) {
                return JsonMapper.shared().readValue(in.readAllBytes(), answer);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
