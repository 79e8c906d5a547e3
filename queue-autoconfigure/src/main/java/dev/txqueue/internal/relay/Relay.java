package dev.txqueue.internal.relay;

import static java.util.Objects.requireNonNull;

import dev.txqueue.BatchFailureException;
import dev.txqueue.Delivery;
import dev.txqueue.Finding;
import dev.txqueue.internal.broker.Outage;
import dev.txqueue.internal.broker.OutgoingRecord;
import dev.txqueue.internal.broker.PublishFailures;
import dev.txqueue.internal.broker.Publisher;
import dev.txqueue.internal.handler.Handler;
import dev.txqueue.internal.handler.UnavailableException;
import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.message.StoredMessage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The handler that sends one queue on. While it has no working publisher, the node leases nothing for it. */
final class Relay implements Handler {

    /** Time enough after connecting to lease a message, if there is one. */
    private static final long FIRST_SEND_WITHIN = TimeUnit.SECONDS.toNanos(1);

    private final RelaySettings settings;
    private final RecordEncoder encoder;
    private final Outage outage;
    private final AtomicInteger sending = new AtomicInteger();
    private volatile @Nullable Publisher publisher;
    private volatile long connectedAt;
    private @Nullable Loop connector;

    Relay(RelaySettings settings, RecordEncoder encoder) {
        this.settings = settings;
        this.encoder = encoder;
        this.outage = new Outage("relay of '" + settings.queue() + "'");
    }

    @Override
    public int batchSize() {
        return settings.batchSize();
    }

    @Override
    public boolean isAvailable() {
        return publisher != null;
    }

    @Override
    public Object bind(Delivery delivery, StoredMessage message) {
        return encoder.encode(message);
    }

    @Override
    public @Nullable Object invoke(List<Object> bound, List<Delivery> deliveries) {
        Publisher current = publisher;
        if (current == null) {
            throw new BatchFailureException(PublishFailures.all(bound.size(), null));
        }
        Map<Integer, Throwable> failures;
        sending.incrementAndGet();
        try {
            failures = current.publish(
                    bound.stream().map(OutgoingRecord.class::cast).toList());
            failures.values().stream()
                    .filter(failure -> failure instanceof UnavailableException && failure.getCause() != null)
                    .findFirst()
                    .ifPresentOrElse(failure -> drop(current, failure), () -> worked(current));
        } finally {
            sending.decrementAndGet();
        }
        if (!failures.isEmpty()) {
            throw new BatchFailureException(failures);
        }
        return null;
    }

    /** A relay that has reconnected and has nothing to send is not held up, although no send has ended its outage. */
    Optional<Finding> finding() {
        boolean idle = sending.get() == 0 && publisher != null && System.nanoTime() - connectedAt > FIRST_SEND_WITHIN;
        return outage.cause()
                .filter(cause -> !idle)
                .map(cause -> new Finding(
                        Finding.Kind.STALLED_RELAY,
                        settings.queue(),
                        "The relay of %s cannot send to its broker, and keeps trying".formatted(settings.queue()),
                        cause));
    }

    synchronized void start() {
        connector = new Loop("relay-" + settings.queue(), this::connect);
        connector.start();
    }

    void stop() {
        Publisher last;
        synchronized (this) {
            if (connector != null) {
                connector.stop();
                connector = null;
            }
            last = publisher;
            publisher = null;
        }
        if (last != null) {
            last.close();
        }
    }

    private long connect() {
        if (publisher != null) {
            return Loop.UNTIL_WOKEN;
        }
        if (outage.nanosUntilNextTry() == 0) {
            try {
                Publisher opened = settings.connect().call();
                if (!adopt(opened)) {
                    opened.close();
                }
            } catch (Exception | Error e) {
                outage.failed(e);
            }
        }
        return outage.nanosUntilNextTry();
    }

    /** Connecting takes a while, in which the relay may have been stopped, or even started again. */
    private synchronized boolean adopt(Publisher opened) {
        boolean wanted = connector != null && publisher == null;
        if (wanted) {
            connectedAt = System.nanoTime();
            publisher = outage.cause().isPresent() ? new SlowStart(opened, settings.batchSize()) : opened;
        }
        return wanted;
    }

    /** Only a send ends an outage, since a broker may take connections and still refuse every message. */
    private synchronized void worked(Publisher used) {
        if (used.equals(publisher)) {
            outage.succeeded();
        }
    }

    private void drop(Publisher broken, Throwable failure) {
        synchronized (this) {
            if (!broken.equals(publisher)) {
                return;
            }
            outage.failed(failure);
            publisher = null;
            requireNonNull(connector).wake();
        }
        broken.close();
    }
}
