package dev.txqueue.internal.observation;

import static java.util.Objects.requireNonNull;

import dev.txqueue.internal.message.MessageCounter;
import dev.txqueue.internal.store.admin.Heartbeats;
import dev.txqueue.internal.store.admin.Heartbeats.Counts;
import dev.txqueue.observation.Outcome;
import io.micrometer.core.instrument.Tags;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;
import org.springframework.util.function.SingletonSupplier;

/** What this node has sent and handled. It counts from the start, before the application's registry exists. */
public final class QueueMeters implements MessageCounter {

    /** Queue names can come from data, and meters are never freed. */
    private static final int MAX_QUEUES = 1000;

    private final PublishedMeters published;
    private final Map<String, OfQueue> queues = new ConcurrentHashMap<>();

    public QueueMeters(PublishedMeters published) {
        this.published = published;
    }

    public OfQueue of(String queue) {
        OfQueue meters = queues.get(queue);
        return meters != null
                ? meters
                : queues.computeIfAbsent(queues.size() < MAX_QUEUES ? queue : Heartbeats.OTHER_QUEUES, OfQueue::new);
    }

    @Override
    public void sent(String queue, long messages) {
        of(queue).sent.add(messages);
    }

    @Override
    public void handled(String queue, Outcome outcome) {
        of(queue).counter(outcome).increment();
    }

    @Override
    public void ticked(String destination, boolean sent) {
        of(destination).ticks.obtain().add(sent);
    }

    /** The queues that this node has used. */
    public Set<String> queues() {
        return Collections.unmodifiableSet(queues.keySet());
    }

    private final class Ticks {

        private final LongAdder sent = new LongAdder();
        private final LongAdder skipped = new LongAdder();

        Ticks(Tags tags) {
            String description = "Ticks of schedules, and whether each was sent or found the last run unfinished";
            published.counter("txqueue.ticks", description, tags.and("outcome", "sent"), sent::sum);
            published.counter("txqueue.ticks", description, tags.and("outcome", "skipped"), skipped::sum);
        }

        void add(boolean wasSent) {
            (wasSent ? sent : skipped).increment();
        }
    }

    /** The meters of one queue. */
    public final class OfQueue {

        private final LongAdder sent = new LongAdder();
        private final Map<Outcome, LongAdder> handled = new EnumMap<>(Outcome.class);
        private final LongAdder calls = new LongAdder();
        private final LongAdder callNanos = new LongAdder();
        private final LongConsumer handlerTime;
        private final LongConsumer waitTime;

        /** Published on first use, since most queues have no schedule. */
        private final SingletonSupplier<Ticks> ticks;

        private OfQueue(String queue) {
            Tags tags = Tags.of("queue", queue);
            ticks = SingletonSupplier.of(() -> new Ticks(tags));
            published.counter("txqueue.sent", "Messages whose send has committed", tags, sent::sum);
            for (Outcome outcome : Outcome.values()) {
                handled.put(outcome, new LongAdder());
                published.counter(
                        "txqueue.handled",
                        "Messages whose outcome is in the database",
                        tags.and("outcome", outcome.tag()),
                        counter(outcome)::sum);
            }
            handlerTime = published.timer("txqueue.handler.time", "How long each call of a listener took", tags);
            waitTime = published.timer(
                    "txqueue.wait.time", "How long each message was due before its listener started", tags);
        }

        Counts counts() {
            return new Counts(
                    sent.sum(),
                    count(Outcome.ACKED),
                    count(Outcome.RETRIED),
                    count(Outcome.DEAD),
                    calls.sum(),
                    TimeUnit.NANOSECONDS.toMicros(callNanos.sum()));
        }

        public long count(Outcome outcome) {
            return counter(outcome).sum();
        }

        public void handlerTook(long nanos) {
            calls.increment();
            callNanos.add(nanos);
            handlerTime.accept(nanos);
        }

        public void waited(long micros) {
            waitTime.accept(TimeUnit.MICROSECONDS.toNanos(Math.max(0, micros)));
        }

        private LongAdder counter(Outcome outcome) {
            return requireNonNull(handled.get(outcome));
        }
    }
}
