package dev.txqueue.faults.cluster;

import static java.lang.Boolean.parseBoolean;
import static java.lang.Integer.parseInt;
import static java.lang.Long.parseLong;

import dev.txqueue.faults.history.History;
import dev.txqueue.faults.history.History.Finish;
import dev.txqueue.faults.history.History.Outcome;
import dev.txqueue.faults.history.History.Round;
import dev.txqueue.faults.history.History.Send;
import dev.txqueue.faults.history.History.Start;
import dev.txqueue.faults.history.History.Tick;
import dev.txqueue.faults.node.Lane;
import dev.txqueue.faults.node.Ticks;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Collects the history while it happens. */
public final class Recorder {

    /** About how many deliveries and commits one workflow takes. */
    private static final int WORKFLOW_WEIGHT = 20;

    private final List<Send> sends = new ArrayList<>();
    private final List<Start> starts = new ArrayList<>();
    private final List<Finish> finishes = new ArrayList<>();
    private final Map<Integer, Long> commitsAskedAt = new HashMap<>();
    private final List<Tick> ticks = new ArrayList<>();
    private final List<Outcome> outcomes = new ArrayList<>();
    private final List<Round> rounds = new ArrayList<>();
    private final List<String> mishaps = new ArrayList<>();
    private final Set<Integer> waiting = new HashSet<>();
    private final Set<Integer> openWorkflows = new HashSet<>();
    private final Set<Integer> endedWorkflows = new HashSet<>();
    private int[] startCounts = new int[0];
    private final Map<String, Long> lastSend = new HashMap<>();
    private final Map<String, Map<Lane, Long>> lastDelivery = new HashMap<>();
    private final Map<String, Long> lastTick = new HashMap<>();
    private int confirmedMessages;

    /** What the wall clock read when the monotonic one read zero. */
    private final Instant origin = Instant.now().minusNanos(System.nanoTime());

    synchronized void send(Send send) {
        sends.add(send);
        if (send.confirmedAt() != History.NEVER) {
            lastSend.merge(send.sender(), send.sentAt(), Math::max);
            confirmedMessages += send.order().count();
            IntStream messages = send.order().messages();
            switch (send.order().lane()) {
                case AT_MOST_ONCE, DEBOUNCED -> {}
                case WORKFLOW ->
                    messages.filter(message -> !endedWorkflows.contains(message))
                            .forEach(openWorkflows::add);
                default -> messages.filter(message -> startsOf(message) == 0).forEach(waiting::add);
            }
        }
    }

    /** Takes a line of a node's journal. */
    synchronized void read(String node, String[] words) {
        switch (words[0]) {
            case "committing" -> commitsAskedAt.put(parseInt(words[1]), parseLong(words[2]));
            case "started" -> add(new Start(parseInt(words[1]), parseLong(words[2]), parseBoolean(words[3])));
            case "finished" ->
                add(new Finish(
                        parseInt(words[1]), node, Lane.valueOf(words[2]), parseLong(words[3]), parseLong(words[4])));
            case "ticked" ->
                add(new Tick(
                        words[1],
                        parseLong(words[2]),
                        Duration.between(origin, Instant.parse(words[3])).toNanos(),
                        parseLong(words[4]),
                        parseLong(words[5])));
            case "saw" ->
                outcomes.add(new Outcome(parseInt(words[1]), words[2], parseLong(words[3]), parseBoolean(words[4])));
            default -> throw new IllegalArgumentException("Not a line of a journal: " + String.join(" ", words));
        }
    }

    private void add(Start start) {
        starts.add(start);
        waiting.remove(start.message());
        if (start.message() >= startCounts.length) {
            startCounts = Arrays.copyOf(startCounts, 2 * start.message() + 1);
        }
        startCounts[start.message()]++;
    }

    private void add(Finish finish) {
        finishes.add(finish);
        if (finish.lane() == Lane.WORKFLOW) {
            endedWorkflows.add(finish.message());
            openWorkflows.remove(finish.message());
        }
        deliveriesOf(finish.worker()).merge(finish.lane(), finish.startedAt(), Math::max);
    }

    private void add(Tick tick) {
        ticks.add(tick);
        lastTick.merge(tick.schedule(), tick.dueAt(), Math::max);
    }

    public synchronized void round(Round round) {
        rounds.add(round);
    }

    public synchronized void mishap(String what) {
        mishaps.add(what);
    }

    public synchronized int confirmedMessages() {
        return confirmedMessages;
    }

    /** The confirmed work that lies ahead, in messages. At-most-once and debounced ones may never start, and do not count. */
    public synchronized int backlog() {
        return waiting.size() + WORKFLOW_WEIGHT * openWorkflows.size();
    }

    public synchronized int startsOf(int message) {
        return message < startCounts.length ? startCounts[message] : 0;
    }

    public synchronized boolean hasSentSince(Node sender, long time) {
        return lastSend.getOrDefault(sender.name(), Long.MIN_VALUE) >= time;
    }

    public synchronized boolean hasWorkedEveryLaneSince(Node worker, long time) {
        Map<Lane, Long> deliveries = deliveriesOf(worker.name());
        return Lane.shared().stream().allMatch(lane -> deliveries.getOrDefault(lane, Long.MIN_VALUE) >= time);
    }

    public synchronized boolean hasEveryScheduleTickedSince(long time) {
        return Ticks.SCHEDULES.stream().allMatch(schedule -> lastTick.getOrDefault(schedule, Long.MIN_VALUE) >= time);
    }

    synchronized History history(Tables tables) {
        return new History(
                sends,
                tables.ledger(),
                commitsAskedAt,
                starts,
                finishes,
                tables.effects(),
                ticks,
                tables.tickEffects(),
                outcomes,
                tables.stepEffects(),
                tables.leftovers(),
                rounds,
                mishaps);
    }

    private Map<Lane, Long> deliveriesOf(String worker) {
        return lastDelivery.computeIfAbsent(worker, name -> new EnumMap<>(Lane.class));
    }
}
