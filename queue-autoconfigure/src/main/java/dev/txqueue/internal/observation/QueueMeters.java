package dev.txqueue.internal.observation;

import static java.util.Objects.requireNonNull;

import dev.txqueue.Limits;
import dev.txqueue.internal.store.admin.Heartbeats.Counts;
import dev.txqueue.observation.Outcome;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/** What this node has sent and handled. It counts from the start, before the application's registry exists. */
public final class QueueMeters {

    /** Queue names can come from data, and meters are never freed. */
    private static final int MAX_QUEUES = 1000;

    private static final String OTHER_QUEUES = Limits.RESERVED_PREFIX + "other";

    private final CompositeMeterRegistry registry = new CompositeMeterRegistry();
    private final Map<String, OfQueue> queues = new ConcurrentHashMap<>();

    public void publishTo(MeterRegistry application) {
        registry.add(application);
    }

    public OfQueue of(String queue) {
        OfQueue meters = queues.get(queue);
        return meters != null
                ? meters
                : queues.computeIfAbsent(queues.size() < MAX_QUEUES ? queue : OTHER_QUEUES, OfQueue::new);
    }

    /** The queues that this node has used. */
    public Set<String> queues() {
        return Collections.unmodifiableSet(queues.keySet());
    }

    MeterRegistry registry() {
        return registry;
    }

    /** The meters of one queue. */
    public final class OfQueue {

        private final LongAdder sent = new LongAdder();
        private final Map<Outcome, LongAdder> handled = new EnumMap<>(Outcome.class);
        private final Timer handlerTime;
        private final Timer waitTime;

        private OfQueue(String queue) {
            FunctionCounter.builder("txqueue.sent", sent, LongAdder::sum)
                    .description("Messages whose send has committed")
                    .tag("queue", queue)
                    .register(registry);
            for (Outcome outcome : Outcome.values()) {
                handled.put(outcome, new LongAdder());
                FunctionCounter.builder("txqueue.handled", counter(outcome), LongAdder::sum)
                        .description("Messages whose outcome is in the database")
                        .tags("queue", queue, "outcome", outcome.tag())
                        .register(registry);
            }
            handlerTime = Timer.builder("txqueue.handler.time")
                    .description("How long each call of a listener took")
                    .tag("queue", queue)
                    .register(registry);
            waitTime = Timer.builder("txqueue.wait.time")
                    .description("How long each message was due before its listener started")
                    .tag("queue", queue)
                    .register(registry);
        }

        public void sent(long messages) {
            sent.add(messages);
        }

        public void handled(Outcome outcome) {
            counter(outcome).increment();
        }

        Counts counts() {
            return new Counts(sent.sum(), count(Outcome.ACKED), count(Outcome.RETRIED), count(Outcome.DEAD));
        }

        public long count(Outcome outcome) {
            return counter(outcome).sum();
        }

        public void handlerTook(long nanos) {
            handlerTime.record(nanos, TimeUnit.NANOSECONDS);
        }

        public void waited(long micros) {
            waitTime.record(Math.max(0, micros), TimeUnit.MICROSECONDS);
        }

        private LongAdder counter(Outcome outcome) {
            return requireNonNull(handled.get(outcome));
        }
    }
}
