package dev.txqueue.conformance.property;

import dev.txqueue.CancelResult;
import dev.txqueue.DeadLetter;
import dev.txqueue.Destination;
import dev.txqueue.SendResult;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.property.Life.Kind;
import dev.txqueue.conformance.property.Script.Cancel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** Everyone who acts on the queues from outside: senders, those who cancel, and an operator. */
final class Traffic implements AutoCloseable {

    private static final int SPREAD_MILLIS = 2000;

    /**
     * @param bulk whether it makes one {@code sendAll} for each queue
     * @param openMillis how long it stays open after its last send, while later ones commit
     */
    private record Transaction(
            List<Life> lives, Node node, boolean bulk, int openMillis, boolean commits, int cancelMillis) {}

    /** A span throughout which a group was surely paused. */
    record Pause(String queue, String group, long from, long to) {

        boolean heldBack(Life life) {
            return life.committed
                    && queue.equals(life.script.queue())
                    && group.equals(life.script.group())
                    && from < life.sentAt
                    && life.sentAt < to;
        }
    }

    private final List<Node> nodes;
    private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(5);
    private final Queue<Future<?>> tasks = new ConcurrentLinkedQueue<>();
    private final Map<Long, Life> byId = new ConcurrentHashMap<>();
    private final List<Pause> pauses = new CopyOnWriteArrayList<>();

    Traffic(List<Node> nodes) {
        this.nodes = nodes;
    }

    /** Cuts the messages into transactions, and starts to send them. */
    void start(List<Life> lives, Random random) {
        Script.QUEUES.forEach(queue -> pauseGroups(queue, random));
        List<Life> left = new ArrayList<>(lives);
        while (!left.isEmpty()) {
            List<Life> next = left.subList(0, Math.min(left.size(), random.nextInt(1, 12)));
            Transaction transaction = new Transaction(
                    List.copyOf(next),
                    nodes.get(random.nextInt(nodes.size())),
                    random.nextInt(3) == 0,
                    random.nextInt(6) == 0 ? random.nextInt(20, 250) : 0,
                    random.nextInt(8) != 0,
                    random.nextInt(100));
            after(SPREAD_MILLIS * next.get(0).script.number() / lives.size(), () -> run(transaction));
            next.clear();
        }
    }

    /** Whether every send and cancel is over. Throws what any of them threw. */
    boolean isOver() throws ExecutionException, InterruptedException {
        while (!tasks.isEmpty() && tasks.peek().isDone()) {
            tasks.remove().get();
        }
        return tasks.isEmpty();
    }

    /** Redrives or discards the dead letters that there are now. */
    void operate() {
        for (String queue : Script.QUEUES) {
            for (DeadLetter letter : nodes.get(0).admin().deadLetters(queue, 50)) {
                Life life = byId.get(letter.id());
                Node node = nodes.get(life.script.number() % nodes.size());
                long askedAt = System.nanoTime();
                if (!life.script.discard()) {
                    life.redriven |= node.admin().redrive(life.id);
                } else if (node.admin().discard(life.id)) {
                    life.ended(Kind.DISCARDED, askedAt);
                }
            }
        }
    }

    List<Pause> pauses() {
        return pauses;
    }

    /** One group is paused from the start until it is resumed, and the other for a while in the midst of its traffic. */
    private void pauseGroups(String queue, Random random) {
        nodes.get(0).admin().pauseGroup(queue, "group-0");
        long pausedAt = System.nanoTime();
        after(random.nextInt(SPREAD_MILLIS / 4, SPREAD_MILLIS / 2), () -> {
            pauses.add(new Pause(queue, "group-0", pausedAt, System.nanoTime()));
            nodes.get(1).admin().resumeGroup(queue, "group-0");
        });
        Duration duration = Duration.ofMillis(random.nextInt(200, 600));
        after(random.nextInt(SPREAD_MILLIS), () -> {
            long endsAt = System.nanoTime() + duration.minus(Life.CLOCK_STEP).toNanos();
            nodes.get(1).admin().pauseGroup(queue, "group-1", duration);
            pauses.add(new Pause(queue, "group-1", System.nanoTime(), endsAt));
        });
    }

    private void run(Transaction transaction) {
        Node node = transaction.node();
        node.transaction().executeWithoutResult(status -> {
            transaction
                    .lives()
                    .forEach(life ->
                            life.transaction = transaction.lives().get(0).script.number());
            if (transaction.bulk()) {
                transaction.lives().stream()
                        .collect(Collectors.groupingBy(life -> life.script.queue()))
                        .forEach((queue, lives) -> sendAll(node.queue(queue), lives));
            } else {
                transaction.lives().forEach(life -> send(node.queue(life.script.queue()), life));
            }
            stayOpen(transaction.openMillis());
            transaction.lives().forEach(life -> life.commitAskedAt = System.nanoTime());
            if (!transaction.commits()) {
                status.setRollbackOnly();
            }
        });
        if (transaction.commits()) {
            long committedAt = System.nanoTime();
            for (Life life : transaction.lives()) {
                life.committed = true;
                life.committedAt = committedAt;
                if (life.script.cancel() != Cancel.NONE) {
                    after(transaction.cancelMillis(), () -> cancel(life));
                }
            }
        }
    }

    private void send(Destination queue, Life life) {
        life.aboutToBeSent();
        sent(life, life.script.options(queue).send(life.script.payload()));
    }

    private void sendAll(Destination queue, List<Life> lives) {
        List<String> payloads =
                lives.stream().map(life -> life.script.payload()).toList();
        lives.forEach(Life::aboutToBeSent);
        List<SendResult> results = queue.sendAll(
                payloads,
                (to, payload) -> lives.get(payloads.indexOf(payload)).script.options(to));
        for (int i = 0; i < lives.size(); i++) {
            sent(lives.get(i), results.get(i));
        }
    }

    private void sent(Life life, SendResult result) {
        life.id = result.id();
        byId.put(life.id, life);
    }

    private void cancel(Life life) {
        Script script = life.script;
        Node node = nodes.get(script.number() % nodes.size());
        long askedAt = System.nanoTime();
        CancelResult result = script.cancel() == Cancel.BY_ID
                ? node.admin().cancel(life.id)
                : node.transaction().execute(status -> {
                    CancelResult found = node.outbox().cancel(script.queue(), script.dedupKey());
                    stayOpen(20);
                    if (script.cancel() == Cancel.BY_KEY_ROLLED_BACK) {
                        status.setRollbackOnly();
                    }
                    return found;
                });
        if (result == CancelResult.CANCELLED && script.cancel() != Cancel.BY_KEY_ROLLED_BACK) {
            life.ended(Kind.CANCELLED, askedAt);
        }
        life.cancelledWhileRunning = result == CancelResult.ALREADY_RUNNING && script.cancel() == Cancel.BY_ID;
    }

    private void after(int millis, Runnable task) {
        tasks.add(threads.schedule(task, millis, TimeUnit.MILLISECONDS));
    }

    private static void stayOpen(int millis) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
