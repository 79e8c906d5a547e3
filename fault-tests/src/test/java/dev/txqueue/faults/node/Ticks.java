package dev.txqueue.faults.node;

import dev.txqueue.Delivery;
import dev.txqueue.QueueListener;
import dev.txqueue.Recurrence;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Set;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** The listeners of the schedules, which would keep the other tests' queues from ever being empty. */
@ConditionalOnBooleanProperty("faults.schedules")
public class Ticks {

    public static final Set<String> SCHEDULES = Set.of("rate", "delay", "cron", "annotated");

    /** The name of each schedule's queue starts with this. */
    public static final String QUEUE = "ticks";

    static final Map<String, Recurrence> RECURRENCES = Map.of(
            "rate", Recurrence.fixedRate(Duration.ofMillis(200)),
            "delay", Recurrence.fixedDelay(Duration.ofMillis(300)),
            "cron", Recurrence.cron("* * * * * *", ZoneOffset.UTC));

    private final JdbcTemplate jdbc;
    private final Gate gate;

    Ticks(JdbcTemplate jdbc, Gate gate) {
        this.jdbc = jdbc;
        this.gate = gate;
    }

    @QueueListener(value = QUEUE + "-annotated", fixedRate = "400ms")
    @Transactional
    public void annotated(Delivery delivery) throws InterruptedException {
        tick("annotated", delivery);
    }

    /** Some runs outlast a period, and some fail their first attempt. */
    @QueueListener(QUEUE)
    @Transactional
    public void tick(String schedule, Delivery delivery) throws InterruptedException {
        long startedAt = System.nanoTime();
        jdbc.update("INSERT INTO tick (started_at) VALUES (?)", startedAt);
        if (delivery.id() % 8 == 0) {
            Thread.sleep(450);
        } else if (delivery.id() % 8 == 1 && delivery.attempt() == 1) {
            throw new IllegalStateException("Failing as ordered");
        }
        gate.pass(true);
        Journal.write("ticked", schedule, delivery.id(), delivery.scheduledAt(), startedAt, System.nanoTime());
    }
}
