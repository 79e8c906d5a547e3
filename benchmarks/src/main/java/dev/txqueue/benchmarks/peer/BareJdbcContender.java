package dev.txqueue.benchmarks.peer;

import dev.txqueue.benchmarks.contender.Contender;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.contender.Shop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import tools.jackson.databind.json.JsonMapper;

/** The limit: loops that lease a batch and ack the one before in one statement, with no fencing, retries or metrics. */
public final class BareJdbcContender implements Contender {

    /** Each loop has a lane of its own, because these statements can deadlock when they compete for rows. */
    private static final int LOOPS = 4;

    private static final String ACK_AND_LEASE = """
            WITH acked AS (DELETE FROM bare_message WHERE id = ANY (?))
            UPDATE bare_message SET run_at = now() + interval '30 seconds', attempt = attempt + 1
            WHERE id = ANY (ARRAY(
                SELECT id FROM bare_message WHERE lane = ? AND run_at <= now()
                ORDER BY run_at, id LIMIT ? FOR UPDATE SKIP LOCKED))
            RETURNING id, payload""";

    private final Shop shop;
    private final boolean transactional;
    private final ExecutorService threads = Executors.newFixedThreadPool(LOOPS);
    private final List<CompletableFuture<Void>> loops = new ArrayList<>();

    public BareJdbcContender(Setup setup, Shop shop) {
        this.shop = shop;
        transactional = setup.listener().inserts();
    }

    @Override
    public void load(List<Order> orders) {
        byte[][] payloads =
                orders.stream().map(JsonMapper.shared()::writeValueAsBytes).toArray(byte[][]::new);
        shop.jdbc()
                .update(
                        "INSERT INTO bare_message (payload, lane) SELECT p, n % " + LOOPS
                                + " FROM unnest(?) WITH ORDINALITY AS sent (p, n)",
                        statement -> statement.setObject(1, payloads));
    }

    @Override
    public long place(Order order) {
        return shop.place(order, () -> {
            byte[] payload = JsonMapper.shared().writeValueAsBytes(order);
            shop.jdbc()
                    .update(
                            "INSERT INTO bare_message (payload) VALUES (?)",
                            statement -> statement.setBytes(1, payload));
        });
    }

    @Override
    public void startWorkers() {
        for (int i = 0; i < LOOPS; i++) {
            int lane = i;
            loops.add(CompletableFuture.runAsync(() -> drain(lane), threads));
        }
    }

    private void drain(int lane) {
        List<Leased> batch = ackAndLease(List.of(), lane);
        while (!batch.isEmpty() && !threads.isShutdown()) {
            List<Leased> held = batch;
            List<Leased> next = new ArrayList<>();
            Runnable step = () -> {
                shop.handleAll(held.stream().map(Leased::order).toList());
                next.addAll(ackAndLease(held, lane));
            };
            if (transactional) {
                shop.inTransaction(step);
            } else {
                step.run();
            }
            batch = next;
        }
    }

    private List<Leased> ackAndLease(List<Leased> handled, int lane) {
        return shop.jdbc()
                .query(
                        ACK_AND_LEASE,
                        statement -> {
                            statement.setObject(
                                    1, handled.stream().mapToLong(Leased::id).toArray());
                            statement.setInt(2, lane);
                            statement.setInt(3, Setup.BATCH_SIZE);
                        },
                        (row, index) -> new Leased(
                                row.getLong(1), JsonMapper.shared().readValue(row.getBytes(2), Order.class)));
    }

    @Override
    public void close() {
        threads.shutdown();
        loops.forEach(CompletableFuture::join);
    }

    private record Leased(long id, Order order) {}
}
