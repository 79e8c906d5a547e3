package dev.txqueue.internal.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.internal.store.lease.Leasing;
import java.util.List;

/** A poller that a test steps by hand, on one connection, with the engine's own statements and cursor. */
final class SteppedPoller {

    private final Store store;
    private final Session session;
    private final String queue;
    private final QueuePolicy policy;
    private final Cursor cursor = new Cursor(Position.HEAD);
    private List<StoredMessage> held = List.of();
    private int nudgesRead;

    SteppedPoller(Store store, Session session, String queue, QueuePolicy policy) {
        this.store = store;
        this.session = session;
        this.queue = queue;
        this.policy = policy;
    }

    /** Acks what it holds, leases up to this many more, and says how many it got. */
    int lease(int max) {
        Leasing.Request request = new Leasing.Request(
                queue,
                store.leases().newToken(),
                policy,
                Micros.of(policy.leaseDuration()),
                max,
                Long.MAX_VALUE,
                cursor.take(),
                false);
        List<Long> emptied = held.stream().map(StoredMessage::token).distinct().toList();
        Leasing.Exchange exchange = store.leasing().exchange(session, held, emptied, List.of(request));
        assertThat(exchange.fenced()).isEmpty();
        Leasing.Grant grant = exchange.grants().get(0);
        cursor.advance(grant, exchange.now());
        held = grant.messages();
        nudgesRead = grant.unblocked().nudges();
        return held.size();
    }

    /** Moves the cursor back to the head of the queue, which is the dearest place to start. */
    void rewind() {
        cursor.wake(0);
    }

    Leasing.Sweep sweep() {
        return store.leasing().sweep(session, List.of(queue));
    }

    void drain() {
        do {
            rewind();
        } while (lease(1000) > 0 || nudgesRead > 0);
    }
}
