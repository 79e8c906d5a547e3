package dev.txqueue.internal.web.routes;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.txqueue.Outbox;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueHealth;
import dev.txqueue.QueueReceiver;
import dev.txqueue.internal.web.access.Caller;
import dev.txqueue.internal.web.access.Right;
import dev.txqueue.internal.web.access.Users;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every route. The dashboard has those of the API, but for receiving and batches. */
public record Routes(
        QueueAdmin admin,
        QueueHealth health,
        Outbox outbox,
        QueueReceiver receiver,
        LongPolling polls,
        Users users,
        long maxPayloadBytes) {

    private record CallerView(
            String name,
            Set<Right> rights,
            @JsonInclude(JsonInclude.Include.NON_NULL) Users.@Nullable Csrf csrf) {}

    public List<Route> ofApi() {
        Stream<Route> work = Stream.concat(
                Stream.of(send(), new SendRoutes(outbox, maxPayloadBytes).sendAll()),
                new LeaseRoutes(receiver, polls).routes().stream());
        return Stream.concat(shared(), work.map(Route::unaudited)).toList();
    }

    public List<Route> ofDashboard() {
        return Stream.concat(shared(), Stream.of(send())).toList();
    }

    private Stream<Route> shared() {
        return Stream.of(
                        List.of(Route.get("/caller", this::caller).needing()),
                        new ClusterRoutes(admin, health).routes(),
                        new GroupRoutes(admin).routes(),
                        new ScheduleRoutes(admin, new SendRoutes(outbox, maxPayloadBytes)).routes(),
                        new MessageRoutes(admin).routes(),
                        new WorkflowRoutes(admin, new SendRoutes(outbox, maxPayloadBytes)).routes(),
                        new DeadLetterRoutes(admin).routes())
                .flatMap(List::stream);
    }

    private Route send() {
        return new SendRoutes(outbox, maxPayloadBytes).send();
    }

    private CallerView caller(ApiRequest request) {
        Caller caller = request.caller();
        return new CallerView(
                caller.name(),
                new TreeSet<>(caller.rights()),
                users.csrf(request.http()).orElse(null));
    }
}
