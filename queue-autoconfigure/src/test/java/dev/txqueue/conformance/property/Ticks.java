package dev.txqueue.conformance.property;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.DeadLetterException;
import dev.txqueue.Delivery;
import dev.txqueue.QueueListener;
import dev.txqueue.Recurrence;
import dev.txqueue.RetryLaterException;
import dev.txqueue.conformance.fixture.Node;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Schedules that run beside the traffic, while both nodes declare them again and roll back changes to them. */
class Ticks {

    private static final String QUEUE = "ticks";
    private static final int MIN_TICKS = 10;
    private static final Duration PERIOD = Duration.ofMillis(100);

    /** The runs of "slow" outlast its period. */
    private static final Map<String, Recurrence> SCHEDULES = Map.of(
            "rate", Recurrence.fixedRate(PERIOD),
            "slow", Recurrence.fixedRate(Duration.ofMillis(20)),
            "delay", Recurrence.fixedDelay(PERIOD));

    private record Run(long id, Instant tick, Instant from, Instant to) {}

    private final Map<String, List<Run>> runs = new ConcurrentHashMap<>();
    private boolean removed;

    /** Of a schedule's runs, the third is retried and the sixth ends as a dead letter. */
    @QueueListener(QUEUE)
    public void run(String schedule, Delivery delivery) throws InterruptedException {
        Instant from = Instant.now();
        Thread.sleep(schedule.equals("slow") ? 150 : 5);
        List<Run> its = runsOf(schedule);
        its.add(new Run(delivery.id(), delivery.scheduledAt(), from, Instant.now()));
        if (its.size() == 3) {
            throw new RetryLaterException(PERIOD.multipliedBy(3));
        } else if (its.size() == 6) {
            throw new DeadLetterException("Rejected as scripted");
        }
    }

    void declare(Node node) {
        SCHEDULES.forEach((name, recurrence) -> node.queue(QUEUE).schedule(name, recurrence, name));
    }

    /** Meddles with the schedules until each has run often enough, and then removes them. Says whether it has. */
    boolean operate(Node node) {
        node.admin().deadLetters(QUEUE, 10).forEach(letter -> node.admin().discard(letter.id()));
        if (removed) {
            return true;
        }
        declare(node);
        node.transaction().executeWithoutResult(status -> {
            node.queue(QUEUE).schedule("rolled-back", Recurrence.fixedRate(PERIOD), "rolled-back");
            node.outbox().unschedule(QUEUE, "rate");
            status.setRollbackOnly();
        });
        removed = SCHEDULES.keySet().stream().allMatch(name -> runsOf(name).size() >= MIN_TICKS);
        if (removed) {
            assertThat(SCHEDULES.keySet()).allMatch(name -> node.outbox().unschedule(QUEUE, name), "existed");
        }
        return removed;
    }

    void check() {
        assertThat(runs).containsOnlyKeys(SCHEDULES.keySet());
        runs.forEach((schedule, its) -> {
            for (int i = 1; i < its.size(); i++) {
                checkSuccession(schedule, its.get(i - 1), its.get(i));
                if (i > 1
                        && its.subList(i - 2, i + 1).stream()
                                        .map(Run::id)
                                        .distinct()
                                        .count()
                                == 3) {
                    assertThat(its.get(i).tick())
                            .as("at most one run of %s catches up: %s", schedule, its)
                            .isAfter(its.get(i - 2).from());
                }
            }
        });
    }

    private static void checkSuccession(String schedule, Run earlier, Run later) {
        String pair = schedule + ": " + earlier + " and " + later;
        assertThat(later.from()).as("no overlap in %s", pair).isAfterOrEqualTo(earlier.to());
        assertThat(later.from().plus(Life.CLOCK_STEP))
                .as("not early in %s", pair)
                .isAfter(later.tick());
        if (later.id() == earlier.id()) {
            assertThat(later.tick()).as("a retry keeps its tick in %s", pair).isEqualTo(earlier.tick());
        } else if (schedule.equals("delay")) {
            assertThat(later.tick().plus(Life.CLOCK_STEP))
                    .as("the pause in %s", pair)
                    .isAfter(earlier.to().plus(PERIOD));
        } else {
            assertThat(later.tick()).as("one message for each tick in %s", pair).isAfter(earlier.tick());
        }
    }

    private List<Run> runsOf(String schedule) {
        return runs.computeIfAbsent(schedule, name -> new CopyOnWriteArrayList<>());
    }
}
