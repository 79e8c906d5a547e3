package dev.txqueue.faults.node;

import dev.txqueue.DeadLetterException;
import dev.txqueue.Delivery;
import dev.txqueue.QueueListener;
import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/**
 * One listener per lane. Times are {@link System#nanoTime()}, which on Linux and macOS reads one clock for the whole
 * machine.
 */
class Listeners {

    private final JdbcTemplate jdbc;
    private final Gate gate;
    private final Takeover takeover;

    Listeners(JdbcTemplate jdbc, Gate gate, Takeover takeover) {
        this.jdbc = jdbc;
        this.gate = gate;
        this.takeover = takeover;
    }

    @QueueListener("plain")
    public void plain(Job job, Delivery delivery) throws InterruptedException {
        handle(Lane.PLAIN, List.of(job), List.of(delivery));
    }

    @QueueListener("transactional")
    @Transactional
    public void transactional(Job job, Delivery delivery) throws InterruptedException {
        handle(Lane.TRANSACTIONAL, List.of(job), List.of(delivery));
    }

    @QueueListener(value = "transactional-batch", batchSize = 50)
    @Transactional
    public void transactionalBatch(List<Job> jobs, List<Delivery> deliveries) throws InterruptedException {
        handle(Lane.TRANSACTIONAL_BATCH, jobs, deliveries);
    }

    @QueueListener("ordered")
    public void ordered(Job job, Delivery delivery) throws InterruptedException {
        handle(Lane.ORDERED, List.of(job), List.of(delivery));
    }

    @QueueListener("ordered-transactional")
    @Transactional
    public void orderedTransactional(Job job, Delivery delivery) throws InterruptedException {
        handle(Lane.ORDERED_TRANSACTIONAL, List.of(job), List.of(delivery));
    }

    @QueueListener("grouped")
    public void grouped(Job job, Delivery delivery) throws InterruptedException {
        handle(Lane.GROUPED, List.of(job), List.of(delivery));
    }

    @QueueListener("at-most-once")
    public void atMostOnce(Job.Once once, Delivery delivery) throws InterruptedException {
        handle(Lane.AT_MOST_ONCE, List.of(once.job()), List.of(delivery));
    }

    @QueueListener("debounced")
    @Transactional
    public void debounced(Job job, Delivery delivery) throws InterruptedException {
        handle(Lane.DEBOUNCED, List.of(job), List.of(delivery));
    }

    private void handle(Lane lane, List<Job> jobs, List<Delivery> deliveries) throws InterruptedException {
        long startedAt = System.nanoTime();
        for (int i = 0; i < jobs.size(); i++) {
            Journal.write(
                    "started",
                    jobs.get(i).message(),
                    startedAt,
                    deliveries.get(i).isRedelivered());
        }
        if (lane.transactional()) {
            jdbc.batchUpdate(
                    "INSERT INTO effect (message, started_at) VALUES (?, ?)",
                    jobs.stream()
                            .map(job -> new Object[] {job.message(), startedAt})
                            .toList());
        }
        for (int i = 0; i < jobs.size(); i++) {
            behave(jobs.get(i), deliveries.get(i));
        }
        if (lane == Lane.DEBOUNCED) {
            Thread.sleep(120); // long enough to meet the next send of its key
        }
        gate.pass(lane.transactional());
        // A debounced message that loses its lease may be replaced, and never reach a successor.
        if (lane.transactional() && lane != Lane.DEBOUNCED) {
            takeover.pass(Takeover.Place.LISTENER, jobs, deliveries.get(0).isRedelivered());
        }
        long finishedAt = System.nanoTime();
        jobs.forEach(job -> Journal.write("finished", job.message(), lane, startedAt, finishedAt));
    }

    static void behave(Job job, Delivery delivery) throws InterruptedException {
        if (job.padding().hashCode() != job.checksum()) {
            throw new DeadLetterException("The payload changed on its way");
        }
        switch (job.behaviour()) {
            case SUCCEED -> {}
            case SUCCEED_SLOWLY -> Thread.sleep(50);
            case FAIL_ONCE -> {
                if (delivery.attempt() == 1) {
                    throw new IllegalStateException("Failing as ordered");
                }
            }
            case HALT_THE_JVM -> Runtime.getRuntime().halt(NodeApplication.HALTED);
        }
    }
}
