package dev.txqueue.faults.node;

import dev.txqueue.CallResult;
import dev.txqueue.DeadLetterException;
import dev.txqueue.Delivery;
import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import dev.txqueue.Workflow;
import dev.txqueue.faults.node.Job.Behaviour;
import dev.txqueue.faults.node.Takeover.Place;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/**
 * A workflow, the listener that signals it, and the one that it calls. The result of each piece of work is the time at
 * which it started, so no two executions give the same.
 */
public class Workflows {

    public static final String RESERVE = "reserve";
    public static final String CHARGE = "charge";
    public static final String SIGNAL = "signal";
    public static final String FAN_IN = "fan-in";

    /** The queue that is called, and the start of the name of each call's outcome. */
    public static final String PART = "part";

    /** The outcome of a wait that timed out, or of a step or a call that failed. */
    public static final long NOTHING = 0;

    private static final int PARTS = 3;

    record Part(Job job, int index) {}

    private final Outbox outbox;
    private final JdbcTemplate jdbc;
    private final Gate gate;
    private final Takeover takeover;

    Workflows(Outbox outbox, JdbcTemplate jdbc, Gate gate, Takeover takeover) {
        this.outbox = outbox;
        this.jdbc = jdbc;
        this.gate = gate;
        this.takeover = takeover;
    }

    static String key(Job job) {
        return "workflow-" + job.message();
    }

    @QueueListener("workflow")
    public void workflow(Job job, Delivery delivery, Workflow flow) {
        long startedAt = System.nanoTime();
        Journal.write("started", job.message(), startedAt, delivery.isRedelivered());
        Set<String> ran = new HashSet<>();
        ObjLongConsumer<String> saw =
                (name, value) -> Journal.write("saw", job.message(), name, value, ran.contains(name));

        saw.accept(RESERVE, flow.transactionalStep(RESERVE, Long.class, () -> {
            ran.add(RESERVE);
            return reserve(job, delivery);
        }));
        saw.accept(CHARGE, flow.step(CHARGE, Long.class, () -> {
            ran.add(CHARGE);
            gate.pass(false);
            return System.nanoTime();
        }));

        // The signal comes before this wait, during it, or as it times out. Nothing else ends the second.
        Optional<Long> signal = flow.awaitSignal(SIGNAL, Long.class, Duration.ofMillis(100));
        saw.accept("first-wait", signal.orElse(NOTHING));
        saw.accept(
                SIGNAL,
                signal.or(() -> flow.awaitSignal(SIGNAL, Long.class, Duration.ofDays(1)))
                        .orElse(NOTHING));

        // Under faults, some of the calls expire.
        List<CallResult<Long>> results = flow.callAll(
                FAN_IN,
                outbox.queue(PART).ttl(Duration.ofSeconds(3)),
                IntStream.range(0, PARTS)
                        .mapToObj(index -> new Part(job, index))
                        .toList(),
                Long.class);
        for (int i = 0; i < results.size(); i++) {
            saw.accept(PART + i, results.get(i).succeeded() ? results.get(i).value() : NOTHING);
        }
        saw.accept(FAN_IN, results.size());

        // This has the method run once more, and see the calls' outcomes again.
        flow.sleep("rest", Duration.ofMillis(20));
        Journal.write("finished", job.message(), Lane.WORKFLOW, startedAt, System.nanoTime());
    }

    @QueueListener(SIGNAL)
    @Transactional
    public void signal(Job job, Delivery delivery) throws InterruptedException {
        long startedAt = writeEffect(job, SIGNAL);
        outbox.signal(Lane.WORKFLOW.queue(), key(job), SIGNAL, startedAt);
        Listeners.behave(job, delivery);
        gate.pass(true);
    }

    @QueueListener(PART)
    @Transactional
    public long part(Part part) throws InterruptedException {
        long startedAt = writeEffect(part.job(), PART + part.index());
        if (part.job().behaviour() == Behaviour.FAIL_ONCE && part.index() == 0) {
            throw new DeadLetterException("Rejected as ordered");
        }
        gate.pass(true);
        return startedAt;
    }

    private long reserve(Job job, Delivery delivery) throws InterruptedException {
        long startedAt = writeEffect(job, RESERVE);
        outbox.queue(SIGNAL).delay(Duration.ofMillis(job.message() % 4 * 200L)).send(job);
        Listeners.behave(job, delivery);
        gate.pass(true);
        takeover.pass(Place.STEP, List.of(job), delivery.isRedelivered());
        return startedAt;
    }

    private long writeEffect(Job job, String name) {
        long startedAt = System.nanoTime();
        jdbc.update(
                "INSERT INTO step_effect (message, name, started_at) VALUES (?, ?, ?)", job.message(), name, startedAt);
        return startedAt;
    }
}
