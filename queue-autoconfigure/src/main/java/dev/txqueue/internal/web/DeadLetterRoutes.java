package dev.txqueue.internal.web;

import dev.txqueue.DeadLetterGroups;
import dev.txqueue.HeldKey;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessagePage;
import dev.txqueue.MessageState;
import dev.txqueue.QueueAdmin;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.ToLongFunction;
import tools.jackson.databind.JsonNode;

/** Dead letters: one, a group or all. */
record DeadLetterRoutes(QueueAdmin admin) {

    private static final int DEFAULT_KEYS = 50;

    List<Route> routes() {
        return List.of(
                Route.view("/dead-letters/groups", this::groups).taking("queue"),
                Route.view("/dead-letters/held-keys", this::heldKeys).taking("queue", "limit"),
                Route.act("/messages/{id}/redrive", call -> one(call, admin::redrive)),
                Route.act("/messages/{id}/discard", call -> one(call, admin::discard)),
                Route.act("/dead-letters/redrive", call -> many(call, admin::redriveMatching))
                        .taking(Filters.fieldsAnd()),
                Route.act("/dead-letters/discard", call -> many(call, admin::purgeMatching))
                        .taking(Filters.fieldsAnd()));
    }

    private JsonNode groups(ApiRequest call) {
        DeadLetterGroups found = admin.deadLetterGroups(call.queue());
        return Json.list("groups", found.groups(), group -> group(group, call)).put("complete", found.complete());
    }

    private JsonNode heldKeys(ApiRequest call) {
        int limit = call.input().count("limit", DEFAULT_KEYS, MessagePage.LONGEST);
        return Json.list("keys", admin.heldKeys(call.queue(), limit), DeadLetterRoutes::key);
    }

    private static JsonNode one(ApiRequest call, LongPredicate action) {
        if (!action.test(call.id())) {
            throw Problem.notFound("Message " + call.id() + " is not a dead letter");
        }
        return Json.object();
    }

    private static JsonNode many(ApiRequest call, ToLongFunction<MessageFilter> action) {
        return Json.object().put("count", action.applyAsLong(Filters.readNarrow(call, Set.of(MessageState.DEAD))));
    }

    /** The id is derived from the error, so it is withheld with it. */
    private static JsonNode group(DeadLetterGroups.Group group, ApiRequest call) {
        return Json.object()
                .put("id", call.reveal(group.id()))
                .put("reason", Json.word(group.reason()))
                .put("error", call.reveal(group.error()))
                .put("count", group.count())
                .put("heldKeys", group.heldKeys())
                .put("exampleId", Json.id(group.exampleId()))
                .put("firstDiedAt", Json.time(group.firstDiedAt()))
                .put("lastDiedAt", Json.time(group.lastDiedAt()));
    }

    private static JsonNode key(HeldKey key) {
        return Json.object()
                .put("key", key.key())
                .put("deadLetterId", Json.id(key.deadLetterId()))
                .put("since", Json.time(key.since()))
                .put("waiting", key.waiting())
                .put("capped", key.waiting() >= HeldKey.CAP);
    }
}
