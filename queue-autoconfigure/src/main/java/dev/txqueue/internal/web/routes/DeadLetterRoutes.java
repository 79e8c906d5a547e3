package dev.txqueue.internal.web.routes;

import static dev.txqueue.internal.web.routes.Route.doneOrNotFound;
import static dev.txqueue.internal.web.routes.Route.get;
import static dev.txqueue.internal.web.routes.Route.post;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.txqueue.DeadLetterGroups;
import dev.txqueue.HeldKey;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessagePage;
import dev.txqueue.MessageState;
import dev.txqueue.QueueAdmin;
import dev.txqueue.internal.web.protocol.Count;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.ToLongBiFunction;
import org.jspecify.annotations.Nullable;

/** Dead letters: one, a group or all. */
record DeadLetterRoutes(QueueAdmin admin) {

    private record Keys(
            String queue,

            @Count(otherwise = 50, max = MessagePage.LONGEST)
            int limit) {}

    private record Letters(
            @JsonUnwrapped FilterFields filter, @Nullable List<Long> ids) {}

    private record KeyView(
            @JsonUnwrapped @JsonIgnoreProperties("queue") HeldKey held, boolean capped) {}

    /** The id is derived from the error, so it is withheld with it. */
    private record GroupView(
            @Nullable String id,
            @JsonUnwrapped @JsonIgnoreProperties("id") DeadLetterGroups.Group group) {}

    List<Route> routes() {
        return List.of(
                get("/dead-letters/groups", InQueue.class, this::groups),
                get("/dead-letters/held-keys", Keys.class, this::heldKeys),
                onOne("/messages/{id}/redrive", QueueAdmin::redrive),
                onOne("/messages/{id}/discard", QueueAdmin::discard),
                onMatching("/dead-letters/redrive", QueueAdmin::redriveMatching),
                onMatching("/dead-letters/discard", QueueAdmin::purgeMatching));
    }

    private Object groups(InQueue in, ApiRequest request) {
        DeadLetterGroups found = admin.deadLetterGroups(in.queue());
        List<GroupView> groups = found.groups().stream()
                .map(it -> new GroupView(request.reveal(it.id()), it))
                .toList();
        return Map.of(
                "groups",
                groups,
                "complete",
                found.complete(),
                "letters",
                found.letters(),
                "groupCount",
                found.groupCount());
    }

    private Object heldKeys(Keys in, ApiRequest request) {
        List<HeldKey> keys = admin.heldKeys(in.queue(), in.limit());
        return Map.of(
                "keys",
                keys.stream()
                        .map(it -> new KeyView(it, it.waiting() >= HeldKey.CAP))
                        .toList());
    }

    private Route onOne(String path, BiPredicate<QueueAdmin, Long> action) {
        return post(
                path,
                it -> doneOrNotFound(action.test(admin, it.id()), "Message " + it.id() + " is not a dead letter"));
    }

    private Route onMatching(String path, ToLongBiFunction<QueueAdmin, MessageFilter> action) {
        return post(
                path,
                Letters.class,
                (in, request) -> Map.of(
                        "count",
                        action.applyAsLong(admin, in.filter().toChange(Set.of(MessageState.DEAD), in.ids(), request))));
    }
}
