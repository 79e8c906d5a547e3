package dev.txqueue.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.txqueue.Limits;
import dev.txqueue.MessagePage;
import dev.txqueue.SchedulePage;
import dev.txqueue.ScheduleSummary;
import dev.txqueue.SendResult;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.schedule.ListenerSchedules;
import dev.txqueue.internal.schedule.Ticker;
import dev.txqueue.internal.store.admin.Heartbeats;
import dev.txqueue.internal.store.schedule.Schedule;
import dev.txqueue.internal.store.schedule.ScheduleState;
import dev.txqueue.internal.store.schedule.ScheduleStates;
import dev.txqueue.internal.store.schedule.Schedules;
import dev.txqueue.internal.store.schedule.Timing;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** What operators see of schedules, and do to them. A page costs the same however many there are. */
public final class ScheduleAdmin {

    /** Where a page starts. A destination's name has no line break. */
    private record Place(String destination, String name) {

        static Place of(String cursor) {
            try {
                String[] parts = new String(Base64.getUrlDecoder().decode(cursor), UTF_8).split("\n", 2);
                Assert.isTrue(parts.length == 2, "It has one part");
                return new Place(Limits.key("cursor", parts[0]), Limits.key("cursor", parts[1]));
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("cursor is not one that a page of schedules gave", e);
            }
        }

        String cursor() {
            return Base64.getUrlEncoder().withoutPadding().encodeToString((destination + "\n" + name).getBytes(UTF_8));
        }
    }

    private final Sessions sessions;
    private final Ticker ticker;
    private final Heartbeats heartbeats;

    public ScheduleAdmin(Sessions sessions, Ticker ticker, Heartbeats heartbeats) {
        this.sessions = sessions;
        this.ticker = ticker;
        this.heartbeats = heartbeats;
    }

    List<ScheduleSummary> all() {
        return sessions.transact(session -> summaries(session, Schedules.after(session, "", Integer.MAX_VALUE)));
    }

    SchedulePage page(@Nullable String destination, @Nullable String namePrefix, @Nullable String cursor, int limit) {
        Checks.limit(limit, MessagePage.LONGEST);
        String queue = destination == null ? null : Checks.queue(destination);
        String prefix = namePrefix == null || namePrefix.isEmpty() ? "" : Limits.key("namePrefix", namePrefix);
        Place from = cursor == null ? new Place("", prefix) : Place.of(cursor);
        return sessions.transact(session -> {
            List<Schedule> found = read(session, queue, !prefix.isEmpty(), from, limit + 1).stream()
                    .takeWhile(schedule -> schedule.name().startsWith(prefix))
                    .toList();
            if (found.size() <= limit) {
                return new SchedulePage(summaries(session, found), null);
            }
            Schedule next = found.get(limit);
            return new SchedulePage(
                    summaries(session, found.subList(0, limit)), new Place(next.destination(), next.name()).cursor());
        });
    }

    Optional<SendResult> run(String destination, String name) {
        return withLocked(destination, name, ticker::tickNow);
    }

    boolean setPaused(String destination, String name, boolean paused) {
        return withLocked(destination, name, (session, schedule) -> {
                    if (schedule.paused() != paused) {
                        Schedules.setPaused(session, schedule, paused);
                    }
                    return true;
                })
                .isPresent();
    }

    boolean remove(String destination, String name) {
        return withLocked(destination, name, (session, schedule) -> Schedules.remove(session, destination, name))
                .isPresent();
    }

    private <T> Optional<T> withLocked(String destination, String name, BiFunction<Session, Schedule, T> action) {
        Checks.queue(destination);
        Limits.key("The schedule's name", name);
        return sessions.transact(session -> Schedules.lock(session, destination, name)
                .filter(schedule -> !schedule.removed())
                .map(schedule -> action.apply(session, schedule)));
    }

    private static List<Schedule> read(Session session, @Nullable String queue, boolean byName, Place from, int limit) {
        if (queue != null) {
            return Schedules.of(session, queue, from.name(), limit);
        } else if (byName) {
            return Schedules.byName(session, from.destination(), from.name(), limit);
        }
        List<Schedule> found = new ArrayList<>(Schedules.of(session, from.destination(), from.name(), limit));
        if (found.size() < limit) {
            found.addAll(Schedules.after(session, from.destination(), limit - found.size()));
        }
        return found;
    }

    private List<ScheduleSummary> summaries(Session session, List<Schedule> schedules) {
        Map<Long, ScheduleState> states = ScheduleStates.of(session, schedules);
        Set<String> served = heartbeats.liveNodes(session).stream()
                .flatMap(node -> node.queues().stream())
                .collect(Collectors.toSet());
        return schedules.stream()
                .map(schedule -> summary(schedule, requireNonNull(states.get(schedule.id())), served, session.now()))
                .toList();
    }

    private static ScheduleSummary summary(Schedule schedule, ScheduleState state, Set<String> served, long now) {
        Timing timing = schedule.timing();
        long next = timing.isReadable() ? schedule.nextAt(state) : state.nextAt();
        boolean ticks = next != Timing.NEVER && !schedule.paused();
        boolean declared =
                served.contains(schedule.destination()) && now - schedule.declaredAt() < ListenerSchedules.LAPSES_AFTER;
        return new ScheduleSummary(
                schedule.destination(),
                schedule.name(),
                schedule.toTopic(),
                timing.kind(),
                timing.expression(),
                timing.zone(),
                time(timing.from()),
                time(timing.until()),
                ticks && !(state.awaitsEnd() && timing.isFixedDelay()) ? Micros.toInstant(next) : null,
                schedule.paused(),
                ticks && (declared || !schedule.isListeners()),
                state.runIds().isEmpty() ? null : state.runIds().get(0),
                state.ranAt() == 0 ? null : Micros.toInstant(state.ranAt()));
    }

    private static @Nullable Instant time(@Nullable Long micros) {
        return micros == null ? null : Micros.toInstant(micros);
    }
}
