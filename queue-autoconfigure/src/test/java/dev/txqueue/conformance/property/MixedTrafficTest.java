package dev.txqueue.conformance.property;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.property.Life.Ending;
import dev.txqueue.conformance.property.Life.Kind;
import dev.txqueue.conformance.property.Life.Run;
import dev.txqueue.conformance.property.Traffic.Pause;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Mixes the features at random on two nodes. {@code -Dmix.seed} repeats a run's messages, but not its timing. */
@OnEveryDatabase
class MixedTrafficTest {

    private static final int MESSAGES = 900;
    private static final int GROUP_LIMIT = 2;

    @Test
    void keysKeepTheirOrderAndEveryMessageEndsOnce(Cluster cluster) {
        long seed = Long.getLong("mix.seed", new Random().nextInt(1_000_000));
        try {
            play(cluster, new Random(seed));
        } catch (AssertionError | Exception e) {
            throw new AssertionError("With -Dmix.seed=" + seed + ": " + e.getMessage(), e);
        }
    }

    private static void play(Cluster cluster, Random random) {
        List<Life> lives = IntStream.range(0, MESSAGES)
                .mapToObj(number -> new Life(Script.random(number, random)))
                .toList();
        Ticks ticks = new Ticks();
        List<Node> nodes =
                List.of(start(cluster, new Actors(lives, 0), ticks), start(cluster, new Actors(lives, 1), ticks));
        try (Traffic traffic = new Traffic(nodes)) {
            ticks.declare(nodes.get(0));
            traffic.start(lives, random);
            awaitEmptyQueues(cluster, traffic, lives, () -> ticks.operate(nodes.get(random.nextInt(nodes.size()))));
            checkPauses(traffic.pauses(), lives);
        }

        await().alias("every acknowledgement is noted, and every other message was counted as expired or replaced")
                .untilAsserted(() -> {
                    assertThat(handled(nodes, "expired"))
                            .isEqualTo(
                                    lives.stream().filter(Life::mustHaveExpired).count());
                    assertThat(handled(nodes, "replaced"))
                            .isEqualTo(lives.stream()
                                    .filter(Life::mustHaveBeenReplaced)
                                    .count());
                });
        lives.forEach(MixedTrafficTest::checkMessage);
        for (List<Life> key : sharing(Script::debounceKey, lives)) {
            checkLastWord(key);
            checkAtOnce(1, key);
        }
        ticks.check();
        for (List<Life> key : sharing(Script::key, lives)) {
            checkOrder(key);
            checkAtOnce(1, key);
        }
        sharing(Script::group, lives).forEach(group -> checkAtOnce(GROUP_LIMIT, group));
        checkEverythingWasTried(lives);
    }

    /** The lease is long, because one that a slow machine lost would lawfully repeat a delivery. */
    private static Node start(Cluster cluster, Actors actors, Ticks ticks) {
        return cluster.start(cluster.application()
                .beans(actors, ticks)
                .settings(
                        "spring.datasource.hikari.maximum-pool-size=12",
                        "txqueue.defaults.lease-duration=10m",
                        "txqueue.defaults.retry.max-attempts=2",
                        "txqueue.defaults.group-concurrency=" + GROUP_LIMIT));
    }

    /** Waits for as long as deliveries go on. */
    private static void awaitEmptyQueues(
            Cluster cluster, Traffic traffic, List<Life> lives, BooleanSupplier schedulesAreOver) {
        AtomicBoolean empty = new AtomicBoolean();
        while (!empty.get()) {
            long before = steps(lives);
            await().alias("no message is stranded").until(() -> {
                traffic.operate();
                empty.set(schedulesAreOver.getAsBoolean() && traffic.isOver() && cluster.rows("message") == 0);
                return empty.get() || steps(lives) > before + 20;
            });
        }
    }

    /** Stops rising when the scripts run out, even if the deliveries do not. */
    private static long steps(List<Life> lives) {
        return lives.stream()
                .mapToLong(
                        life -> Math.min(life.runs.size(), life.script.steps().size()))
                .sum();
    }

    private static long handled(List<Node> nodes, String outcome) {
        return nodes.stream()
                .flatMap(node -> Script.QUEUES.stream().map(queue -> node.handled(queue, outcome)))
                .reduce(0L, Long::sum);
    }

    private static void checkMessage(Life life) {
        if (!life.committed) {
            assertThat(life.runs).as("rolled back: %s", life).isEmpty();
            return;
        }
        assertThat(life.endings).as("the endings of %s", life).hasSizeLessThanOrEqualTo(1);
        assertThat(life.mustHaveExpired() && life.script.ttl() == null)
                .as("vanished: %s", life)
                .isFalse();
        assertThat(life.runs)
                .as("the deliveries of %s", life)
                .hasSizeLessThanOrEqualTo(life.script.steps().size())
                .allSatisfy(run -> assertThat(run.startedOn().plus(Life.CLOCK_STEP))
                        .isAfter(life.sentOn.plus(life.script.delay())));
        checkAtOnce(1, List.of(life));
    }

    private static void checkOrder(List<Life> key) {
        for (Life earlier : key) {
            for (Life later : key) {
                if (earlier.precedes(later) && !later.runs.isEmpty()) {
                    long start = later.runs.get(0).from();
                    assertThat(earlier.runs.stream().allMatch(run -> run.to() <= start)
                                    && earlier.endings.stream().allMatch(ending -> ending.notBefore() <= start))
                            .as("%s had ended before the start of %s", earlier, later)
                            .isTrue();
                }
            }
        }
    }

    private static void checkLastWord(List<Life> key) {
        for (Life life : key) {
            assertThat(key)
                    .as("a run of the same or a later send starts after the commit of %s", life)
                    .anyMatch(other -> !other.precedes(life)
                            && other.runs.stream().anyMatch(run -> run.from() > life.commitAskedAt));
            if (key.stream().anyMatch(other -> other.transaction == life.transaction && life.precedes(other))) {
                assertThat(life.runs)
                        .as("replaced in its own transaction: %s", life)
                        .isEmpty();
            }
        }
    }

    /** A message that was sent before a pause may already be leased, so only those sent during it are sure to wait. */
    private static void checkPauses(List<Pause> pauses, List<Life> lives) {
        for (Pause pause : pauses) {
            lives.stream()
                    .filter(pause::heldBack)
                    .forEach(life -> assertThat(life.runs)
                            .as("%s holds back %s", pause, life)
                            .allMatch(run -> run.from() > pause.to()));
        }
        assertThat(pauses).anyMatch(pause -> lives.stream().anyMatch(pause::heldBack), "held a message back");
    }

    private static void checkAtOnce(int limit, List<Life> lives) {
        for (Life life : lives) {
            for (Run run : life.runs) {
                List<Life> running = lives.stream()
                        .flatMap(other -> other.runs.stream()
                                .filter(its -> its.from() <= run.from() && run.from() < its.to())
                                .map(its -> other))
                        .toList();
                assertThat(running).as("running at once").hasSizeLessThanOrEqualTo(limit);
            }
        }
    }

    private static void checkEverythingWasTried(List<Life> lives) {
        assertThat(lives.stream().flatMap(life -> life.endings.stream()).map(Ending::kind))
                .contains(Kind.values());
        assertThat(lives.stream().flatMap(life -> life.runs.stream()).map(Run::node))
                .contains(0, 1);
        assertThat(lives)
                .anyMatch(Life::mustHaveExpired, "expired")
                .anyMatch(Life::mustHaveBeenReplaced, "replaced")
                .anyMatch(life -> life.redriven, "redriven")
                .anyMatch(life -> !life.committed, "rolled back");
    }

    /** The committed messages that have a key or group, split by it and by queue. */
    private static Collection<List<Life>> sharing(Function<Script, String> name, List<Life> lives) {
        return lives.stream()
                .filter(life -> life.committed && name.apply(life.script) != null)
                .collect(Collectors.groupingBy(life -> List.of(life.script.queue(), name.apply(life.script))))
                .values();
    }
}
