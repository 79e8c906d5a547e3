package dev.txqueue.internal.relay;

import dev.txqueue.internal.broker.OutgoingRecord;
import dev.txqueue.internal.broker.PublishFailures;
import dev.txqueue.internal.broker.Publisher;
import dev.txqueue.internal.handler.UnavailableException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A publisher after an outage. It sends one record, and doubles the number each time that the broker confirms. A record
 * that one full queue rejects has still reached the exchange's other queues, so each try with a whole backlog would
 * flood them with copies.
 */
final class SlowStart implements Publisher {

    private final Publisher publisher;
    private final int batchSize;
    private final ReentrantLock turn = new ReentrantLock();
    private volatile int window = 1;
    private @Nullable Throwable outage;

    SlowStart(Publisher publisher, int batchSize) {
        this.publisher = publisher;
        this.batchSize = batchSize;
    }

    @Override
    public Map<Integer, Throwable> publish(List<OutgoingRecord> records) {
        if (window > batchSize) {
            return publisher.publish(records);
        }
        try {
            turn.lockInterruptibly();
        } catch (InterruptedException stopped) {
            return PublishFailures.all(records.size(), null);
        }
        try {
            return publishInSteps(records);
        } finally {
            turn.unlock();
        }
    }

    @Override
    public void close() {
        publisher.close();
    }

    private Map<Integer, Throwable> publishInSteps(List<OutgoingRecord> records) {
        Map<Integer, Throwable> failures = new HashMap<>();
        Throwable unavailable = outage;
        int sent = 0;
        while (sent < records.size() && unavailable == null) {
            List<OutgoingRecord> step = records.subList(sent, Math.min(records.size(), sent + window));
            for (Map.Entry<Integer, Throwable> failure : publisher.publish(step).entrySet()) {
                failures.put(sent + failure.getKey(), failure.getValue());
                if (failure.getValue() instanceof UnavailableException e) {
                    unavailable = e;
                    outage = e.getCause() != null ? e : outage;
                }
            }
            sent += step.size();
            window = unavailable == null ? window + step.size() : window;
        }
        for (; unavailable != null && sent < records.size(); sent++) {
            failures.put(sent, unavailable);
        }
        return failures;
    }
}
