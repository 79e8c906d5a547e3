package dev.txqueue.internal.schedule;

import static java.util.Objects.requireNonNull;

import dev.txqueue.SendResult;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.MessageCounter;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.NewMessage;
import dev.txqueue.internal.message.SendOptions;
import dev.txqueue.internal.message.Tick;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Sender;
import dev.txqueue.internal.store.Subscriptions;
import dev.txqueue.internal.store.schedule.Schedule;
import dev.txqueue.internal.store.schedule.ScheduleNotes;
import dev.txqueue.internal.store.schedule.ScheduleState;
import dev.txqueue.internal.store.schedule.ScheduleStates;
import dev.txqueue.internal.store.schedule.Schedules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends ticks, a set at a time. Their schedules are locked meanwhile, so each tick is sent once across the cluster. */
public final class Ticker {

    private static final Logger log = LoggerFactory.getLogger(Ticker.class);

    private static final int SET_SIZE = 1000;
    private static final long SET_BYTES = 4 << 20;

    /**
     * How far a pass over what is due has got.
     *
     * @param passedSchedules how many it has had to leave due
     * @param passedNotes how many it has had to leave unread
     * @param metLock whether someone else held one of those
     * @param lookedAt the time up to which it last looked
     */
    public record Pass(int passedSchedules, int passedNotes, boolean metLock, boolean hasMore, long lookedAt) {

        public static final Pass START = new Pass(0, 0, false, true, 0);
    }

    private record Due(Visit visit, long scheduledAt) {}

    private final Sender sender;
    private final Subscriptions subscriptions;
    private final MessageCounter counter;

    public Ticker(Sender sender, Subscriptions subscriptions, MessageCounter counter) {
        this.counter = counter;
        this.sender = sender;
        this.subscriptions = subscriptions;
    }

    /**
     * Visits the next set of schedules that are due or have notes. It waits for no lock.
     *
     * @param mayTick whether a schedule's due tick is this caller's to send
     */
    public Pass visit(Session session, Pass pass, ListenerSchedules listeners, Predicate<Schedule> mayTick) {
        long lookedAt = session.now();
        List<Long> due = ScheduleStates.due(session, pass.passedSchedules(), SET_SIZE);
        List<ScheduleNotes.Note> notes = ScheduleNotes.read(session, pass.passedNotes(), SET_SIZE);
        Set<Long> wanted = new HashSet<>(due);
        notes.forEach(note -> wanted.add(note.scheduleId()));

        List<Schedule> locked = Schedules.tryLock(session, wanted);
        locked.forEach(schedule -> wanted.remove(schedule.id()));
        Set<Long> busy = Set.copyOf(Schedules.existing(session, wanted));
        wanted.removeAll(busy);
        Schedules.delete(session, wanted);

        List<Visit> visits = visits(session, locked);
        Map<Boolean, List<Visit>> ticking = visits.stream()
                .filter(Visit::isDue)
                .collect(Collectors.partitioningBy(it -> mayTick.test(it.schedule)));
        boolean leftSome = tick(session, requireNonNull(ticking.get(true)));
        Set<Long> passed = new HashSet<>(busy);
        visits.forEach(visit -> save(session, visit, listeners));
        requireNonNull(ticking.get(false)).stream()
                .filter(visit -> !isNeglected(visit, listeners))
                .forEach(visit -> passed.add(visit.schedule.id()));
        Schedules.delete(
                session,
                visits.stream()
                        .filter(Visit::isOver)
                        .map(it -> it.schedule.id())
                        .toList());
        List<ScheduleNotes.Note> read =
                notes.stream().filter(note -> !busy.contains(note.scheduleId())).toList();
        ScheduleNotes.delete(session, read);
        return new Pass(
                nextOffset(pass.passedSchedules(), due.size(), (int)
                        due.stream().filter(passed::contains).count()),
                nextOffset(pass.passedNotes(), notes.size(), notes.size() - read.size()),
                pass.metLock() || !busy.isEmpty(),
                leftSome || due.size() == SET_SIZE || notes.size() == SET_SIZE,
                lookedAt);
    }

    /** After a full set that left nothing, it goes back to those it passed, which a lasting backlog would starve. */
    private static int nextOffset(int offset, int read, int passed) {
        return read == SET_SIZE && passed == 0 ? 0 : offset + passed;
    }

    /** Sends a tick of a locked schedule out of turn. The result is a duplicate if the last run has not ended. */
    public SendResult tickNow(Session session, Schedule schedule) {
        Visit visit = visits(session, List.of(schedule)).get(0);
        if (!visit.unfinished.isEmpty()) {
            return new SendResult(visit.unfinished.get(0).id(), true);
        }
        send(session, List.of(new Due(visit, session.now())));
        ScheduleState state = visit.state();
        ScheduleStates.save(session, schedule.id(), state);
        return new SendResult(state.runIds().get(0), false);
    }

    private List<Visit> visits(Session session, List<Schedule> locked) {
        if (locked.isEmpty()) {
            return List.of();
        }
        Map<Long, ScheduleState> states = ScheduleStates.of(session, locked);
        Map<Long, MessageRow> runs = MessageRows.peek(
                session,
                states.values().stream()
                        .flatMap(state -> state.runIds().stream())
                        .toList());
        // From here on, a run that was found gone has ended by now, and its note can be read.
        long now = session.refreshNow();
        Function<String, List<String>> subscribers = subscribers(session);
        List<Visit> visits = new ArrayList<>();
        for (Schedule schedule : locked) {
            ScheduleState state = requireNonNull(states.get(schedule.id()));
            List<MessageRow> unfinished = state.runIds().stream()
                    .flatMap(id -> Stream.ofNullable(runs.get(id)))
                    .filter(run -> !run.isDead())
                    // The copy of a queue that has left the topic may never run.
                    .filter(run -> !schedule.toTopic()
                            || subscribers.apply(schedule.destination()).contains(run.queue()))
                    .toList();
            visits.add(new Visit(schedule, state, unfinished, now));
        }
        List<Visit> ended = visits.stream().filter(Visit::hasEnded).toList();
        Map<Long, Long> ends = ScheduleNotes.lastEnds(
                session, ended.stream().map(it -> it.schedule.id()).toList());
        ended.forEach(visit -> visit.ended(ends.getOrDefault(visit.schedule.id(), now)));
        return visits;
    }

    /** Returns whether it left some for the next set, because their payloads were too large for this one. */
    private boolean tick(Session session, List<Visit> due) {
        List<Due> ticks = new ArrayList<>();
        long bytes = 0;
        for (int i = 0; i < due.size() && bytes < SET_BYTES; i++) {
            bytes += due.get(i).schedule.size();
            ticks.add(new Due(due.get(i), due.get(i).takeTick()));
        }
        send(session, ticks);
        return ticks.size() < due.size();
    }

    private void send(Session session, List<Due> ticks) {
        Map<Long, NewMessage> stored = Schedules.messages(
                session,
                ticks.stream()
                        .map(it -> it.visit().schedule)
                        .filter(it -> !it.isListeners())
                        .map(Schedule::id)
                        .toList());
        Function<String, List<String>> subscribers = subscribers(session);
        List<List<NewMessage>> runs = new ArrayList<>();
        for (Due tick : ticks) {
            NewMessage message = message(tick, stored.get(tick.visit().schedule.id()));
            runs.add(copies(
                    message,
                    message.toTopic() ? subscribers.apply(message.destination()) : List.of(),
                    tick.visit().unfinished));
        }
        Iterator<SendResult> results = sender.send(
                        session, runs.stream().flatMap(List::stream).toList())
                .iterator();
        for (int i = 0; i < ticks.size(); i++) {
            List<NewMessage> run = runs.get(i);
            String destination = ticks.get(i).visit().schedule.destination();
            session.afterCommit(() -> counter.ticked(destination, !run.isEmpty()));
            if (!run.isEmpty()) {
                ticks.get(i)
                        .visit()
                        .sent(
                                run.stream().map(copy -> results.next().id()).toList(),
                                run.get(0).toTopic());
            }
        }
    }

    /** Reads each topic's queues once. */
    private Function<String, List<String>> subscribers(Session session) {
        Map<String, List<String>> known = new HashMap<>();
        return topic -> known.computeIfAbsent(topic, it -> subscriptions.queuesOf(session, it));
    }

    private static NewMessage message(Due due, @Nullable NewMessage stored) {
        Schedule schedule = due.visit().schedule;
        String watcher = new Tick(due.scheduledAt(), schedule.timing().isFixedDelay() ? schedule.id() : 0).watcher();
        return new NewMessage(
                schedule.destination(),
                schedule.toTopic(),
                (stored == null ? SendOptions.NONE : stored.options()).watcher(watcher),
                stored == null ? Tick.content(due.scheduledAt()) : stored.content());
    }

    /** A queue that is still busy with its last run misses the tick. That must not cost a topic's other queues theirs. */
    private static List<NewMessage> copies(NewMessage message, List<String> subscribers, List<MessageRow> unfinished) {
        if (subscribers.isEmpty()) {
            return unfinished.isEmpty() ? List.of(message) : List.of();
        }
        return subscribers.stream()
                .filter(queue ->
                        unfinished.stream().noneMatch(run -> run.queue().equals(queue)))
                .map(queue -> NewMessage.toQueue(queue, message.options(), message.content()))
                .toList();
    }

    private static boolean isNeglected(Visit visit, ListenerSchedules listeners) {
        return visit.isLongOverdue() && !listeners.mayTick(visit.schedule);
    }

    private static void save(Session session, Visit visit, ListenerSchedules listeners) {
        Schedule schedule = visit.schedule;
        if (visit.isUnreadable()) {
            log.warn("A schedule of {} waits for a node that can read {}", schedule.destination(), schedule.timing());
        }
        boolean neglected = isNeglected(visit, listeners);
        boolean off = neglected && listeners.hasDropped(schedule);
        if (off && !schedule.switchedOff()) {
            Schedules.setSwitchedOff(session, schedule, true);
        }
        ScheduleState state = neglected ? visit.setAside(off || schedule.switchedOff()) : visit.state();
        if (!visit.isOver() && !state.equals(visit.stored)) {
            ScheduleStates.save(session, schedule.id(), state);
            if (!listeners.mayTick(schedule)) {
                session.wake(ScheduleNotes.WAKEUP, state.visitAt());
            }
        }
    }
}
