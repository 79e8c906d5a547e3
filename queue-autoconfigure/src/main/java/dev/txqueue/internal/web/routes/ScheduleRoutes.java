package dev.txqueue.internal.web.routes;

import static dev.txqueue.internal.web.routes.Route.doneOrNotFound;
import static dev.txqueue.internal.web.routes.Route.get;
import static dev.txqueue.internal.web.routes.Route.post;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.txqueue.MessagePage;
import dev.txqueue.QueueAdmin;
import dev.txqueue.Recurrence;
import dev.txqueue.ScheduleSummary;
import dev.txqueue.internal.web.protocol.Count;
import dev.txqueue.internal.web.protocol.Problem;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Schedules. One is named by its queue or topic and its own name, or with no name if a listener declares it. */
record ScheduleRoutes(QueueAdmin admin, SendRoutes sending) {

    private static final String NO_SCHEDULE = "That queue or topic has no schedule of that name";

    private record Browse(
            @Nullable String queue,
            @Nullable String namePrefix,
            @Nullable String cursor,

            @Count(otherwise = 100, max = MessagePage.LONGEST)
            int limit) {}

    private record Create(
            String name,
            @Nullable String cron,
            @Nullable String zone,
            @Nullable Duration fixedRate,
            @Nullable Duration fixedDelay,
            @Nullable Instant from,
            @Nullable Instant until,
            @JsonUnwrapped SendRoutes.Send message) {}

    private record Named(String queue, @Nullable String name) {

        String schedule() {
            return requireNonNullElse(name, ScheduleSummary.OF_LISTENER);
        }
    }

    List<Route> routes() {
        return List.of(
                get(
                        "/schedules",
                        Browse.class,
                        (in, request) -> admin.schedules(in.queue(), in.namePrefix(), in.cursor(), in.limit())),
                post("/schedules", Create.class, this::create).upTo(sending.maxBodyBytes()),
                post(
                        "/schedules/run",
                        Named.class,
                        (in, request) -> admin.runSchedule(in.queue(), in.schedule())
                                .orElseThrow(() -> Problem.notFound(NO_SCHEDULE))),
                change("/schedules/pause", in -> admin.pauseSchedule(in.queue(), in.schedule())),
                change("/schedules/resume", in -> admin.resumeSchedule(in.queue(), in.schedule())),
                change("/schedules/remove", in -> admin.removeSchedule(in.queue(), in.schedule())));
    }

    private static Route change(String path, Predicate<Named> action) {
        return post(path, Named.class, (in, request) -> doneOrNotFound(action.test(in), NO_SCHEDULE));
    }

    private Object create(Create in, ApiRequest request) {
        Recurrence recurrence = recurrence(in);
        recurrence = in.from() == null ? recurrence : recurrence.from(in.from());
        recurrence = in.until() == null ? recurrence : recurrence.until(in.until());
        sending.schedule(in.message(), in.name(), recurrence);
        return Route.DONE;
    }

    private static Recurrence recurrence(Create in) {
        if (Stream.of(in.cron(), in.fixedRate(), in.fixedDelay())
                        .filter(Objects::nonNull)
                        .count()
                != 1) {
            throw Problem.badRequest("Give exactly one of 'cron', 'fixedRate' and 'fixedDelay'");
        } else if (in.cron() != null) {
            return Recurrence.cron(in.cron(), zone(requireNonNullElse(in.zone(), "UTC")));
        } else if (in.zone() != null) {
            throw Problem.badRequest("'zone' needs 'cron'");
        }
        return in.fixedRate() != null
                ? Recurrence.fixedRate(in.fixedRate())
                : Recurrence.fixedDelay(requireNonNull(in.fixedDelay()));
    }

    private static ZoneId zone(String name) {
        try {
            return ZoneId.of(name);
        } catch (DateTimeException e) {
            throw Problem.mustBe("zone", "a time zone such as Europe/Berlin");
        }
    }
}
