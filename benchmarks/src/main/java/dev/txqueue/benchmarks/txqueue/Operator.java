package dev.txqueue.benchmarks.txqueue;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.springframework.web.client.RestClient;

/** Someone with the dashboard's overview open, and a probe that reads health just as often. */
final class Operator implements AutoCloseable {

    static final Map<String, String> SETTINGS = Map.of(
            "spring.main.web-application-type", "servlet",
            "server.address", "127.0.0.1",
            "server.port", "0",
            "txqueue.web.dashboard", "true",
            "txqueue.web.api", "true",
            "txqueue.web.access.loopback", "view");

    private static final int REFRESH_SECONDS = 3;
    private static final List<String> PATHS = List.of(
            "/txqueue/data/findings",
            "/txqueue/data/queues",
            "/txqueue/data/throughput",
            "/txqueue/data/nodes",
            "/txqueue/data/subscriptions",
            "/txqueue/data/schedules",
            "/actuator/health");

    private final CountDownLatch closed = new CountDownLatch(1);
    private final CompletableFuture<Void> watching;

    Operator(int port) {
        RestClient client = RestClient.create(URI.create("http://127.0.0.1:" + port));
        watching = CompletableFuture.runAsync(() -> watch(client), task -> new Thread(task, "operator").start());
    }

    private void watch(RestClient client) {
        try {
            do {
                PATHS.forEach(path -> client.get().uri(path).retrieve().body(byte[].class));
            } while (!closed.await(REFRESH_SECONDS, TimeUnit.SECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Throws if any request failed, since the round would then have measured less than it says. */
    @Override
    public void close() {
        closed.countDown();
        watching.join();
    }
}
