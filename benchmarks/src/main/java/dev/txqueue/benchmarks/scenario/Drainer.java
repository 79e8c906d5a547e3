package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.contender.Tally;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.database.Database.Contents;
import dev.txqueue.benchmarks.database.Database.Cost;
import dev.txqueue.benchmarks.node.Node;
import dev.txqueue.benchmarks.node.Node.Handled;
import dev.txqueue.benchmarks.result.Curve;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Round;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Times workers on a backlog, from the first handler's start to one snapshot in which the acks are counted. The
 * handlers' own count only says when to take that snapshot, because counting rows all along would slow the workers.
 */
final class Drainer {

    private static final Duration LONGEST_START = Duration.ofMinutes(1);

    private final Stage stage;
    private final Database database;
    private final Curve handled = new Curve();
    private long start;

    Drainer(Stage stage, Database database) {
        this.stage = stage;
        this.database = database;
    }

    /** A little more than is timed, so that no round waits on a last poll or runs dry. */
    static int backlogFor(int messages) {
        return messages + messages / 50 + 500;
    }

    Round drain(int messages, Duration limit) throws InterruptedException {
        stage.awaitFullPools();
        Contents before = contents();
        Cost costBefore = database.cost();
        stage.nodes().forEach(Node::startWorkers);
        long started = follow(messages, limit);
        Cost cost = database.cost();
        Contents after = contents();
        // A round that is too short for a first ack goes on until there is one.
        while (after.unfinished() == before.unfinished()) {
            failIfLate(start, "No ack reached the database");
            Thread.sleep(50);
            cost = database.cost();
            after = contents();
        }

        long acked = before.unfinished() - after.unfinished();
        verify(acked, after.orders() - before.orders());
        double seconds = (after.time() - start) / 1e6;
        double nineTenths = 0.9 * started;
        return new Round(
                Duration.ofNanos((after.time() - start) * 1_000),
                Map.of(
                        Metric.RATE,
                        acked / seconds,
                        Metric.THREADS,
                        (double) stage.first().peakThreads(),
                        Metric.LAST_TENTH,
                        Math.max(0, acked - nineTenths) / (seconds - handled.timeOf(nineTenths)),
                        Metric.LOG_BYTES,
                        (double) (cost.logBytes() - costBefore.logBytes()) / acked,
                        Metric.STATEMENTS,
                        (double) (cost.statements() - costBefore.statements()) / acked),
                handled.ratesByTenth());
    }

    /** Waits until the handlers have started on enough messages or the time is up, and returns their count. */
    private long follow(int messages, Duration limit) throws InterruptedException {
        long asked = Tally.now();
        while (true) {
            List<Handled> nodes = poll();
            long count = nodes.stream().mapToLong(Handled::count).sum();
            if (count == 0) {
                failIfLate(asked, "No handler started");
                Thread.sleep(10);
                continue;
            }
            start = nodes.stream()
                    .mapToLong(Handled::firstStart)
                    .filter(time -> time > 0)
                    .min()
                    .orElseThrow();
            double seconds = (Tally.now() - start) / 1e6;
            handled.add(seconds, count);
            double left = Math.min(limit.toMillis() / 1e3 - seconds, seconds * (messages - count) / count);
            if (left <= 0) {
                return count;
            }
            Thread.sleep((long) Math.max(2, Math.min(100, left * 1e3 / 2)));
        }
    }

    /** Where no delivery is acked, a message counts once its other outcome is in the database. */
    private Contents contents() {
        return stage.entrant().listener().acks()
                ? database.contents()
                : new Contents(Tally.now(), Waits.due(database), 0);
    }

    private List<Handled> poll() {
        return stage.nodes().stream().map(Node::handled).toList();
    }

    private void verify(long acked, long rows) {
        long started = poll().stream().mapToLong(Handled::count).sum();
        Listener listener = stage.entrant().listener();
        if (started < acked || (listener.inserts() && rows < acked) || (listener.isExactlyOnce() && rows != acked)) {
            throw new IllegalStateException("%d messages were acked, but %d handlers started and wrote %d rows"
                    .formatted(acked, started, rows));
        }
    }

    private static void failIfLate(long since, String failure) {
        if (Tally.now() - since > LONGEST_START.toMillis() * 1_000) {
            throw new IllegalStateException(failure + " within " + LONGEST_START.toSeconds() + " s");
        }
    }
}
