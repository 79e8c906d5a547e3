package dev.txqueue.internal.web.routes;

import static dev.txqueue.internal.web.routes.Route.get;
import static dev.txqueue.internal.web.routes.Route.post;

import dev.txqueue.MessagePage;
import dev.txqueue.QueueAdmin;
import dev.txqueue.internal.web.protocol.Count;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The backlogs, pauses and rates of single groups. */
record GroupRoutes(QueueAdmin admin) {

    private record Limited(
            String queue,
            @Nullable String after,

            @Count(otherwise = 50, max = MessagePage.LONGEST)
            int limit) {}

    private record Largest(
            String queue,

            @Count(otherwise = 10, max = MessagePage.LONGEST)
            int limit) {}

    private record Pause(
            String queue, String group, @Nullable Duration duration) {}

    private record Resume(String queue, String group) {}

    List<Route> routes() {
        return List.of(
                get(
                        "/groups/limited",
                        Limited.class,
                        (in, request) -> Map.of("groups", admin.limitedGroups(in.queue(), in.after(), in.limit()))),
                get(
                        "/groups/backlogs",
                        Largest.class,
                        (in, request) -> Map.of("groups", admin.groupBacklogs(in.queue(), in.limit()))),
                post("/groups/pause", Pause.class, this::pause),
                post("/groups/resume", Resume.class, this::resume));
    }

    private Object pause(Pause in, ApiRequest request) {
        if (in.duration() == null) {
            admin.pauseGroup(in.queue(), in.group());
        } else {
            admin.pauseGroup(in.queue(), in.group(), in.duration());
        }
        return Route.DONE;
    }

    private Object resume(Resume in, ApiRequest request) {
        admin.resumeGroup(in.queue(), in.group());
        return Route.DONE;
    }
}
