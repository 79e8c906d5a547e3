package dev.txqueue.internal.web;

import dev.txqueue.CancelResult;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessagePage;
import dev.txqueue.MessageState;
import dev.txqueue.QueueAdmin;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Browsing messages, and acting on those that wait or run. */
record MessageRoutes(QueueAdmin admin) {

    private static final int DEFAULT_PAGE = 50;
    private static final Set<MessageState> WAITING =
            Set.of(MessageState.READY, MessageState.SCHEDULED, MessageState.BLOCKED);

    List<Route> routes() {
        return List.of(
                Route.view("/messages", this::browse).taking(Filters.fieldsAnd("state", "cursor", "limit")),
                Route.view("/messages/{id}", this::find),
                Route.act("/messages/{id}/cancel", this::cancel),
                Route.act("/messages/{id}/run-now", this::runNow),
                Route.act("/messages/purge", this::purge).taking(Filters.fieldsAnd("state")));
    }

    private JsonNode browse(ApiRequest call) {
        MessagePage page = admin.browse(
                Filters.read(call, EnumSet.allOf(MessageState.class)),
                call.input().text("cursor").orElse(null),
                call.input().count("limit", DEFAULT_PAGE, MessagePage.LONGEST));
        return Json.list("messages", page.messages(), new MessageViews(call)::summary)
                .put("next", page.next());
    }

    private JsonNode find(ApiRequest call) {
        return admin.find(call.id())
                .map(new MessageViews(call)::details)
                .orElseThrow(() -> Problem.notFound("There is no message " + call.id() + ", or it has ended"));
    }

    private JsonNode cancel(ApiRequest call) {
        CancelResult result = admin.cancel(call.id());
        if (result == CancelResult.NOT_FOUND) {
            throw Problem.notFound("Message " + call.id() + " is not waiting or running");
        }
        return Json.object().put("result", Json.word(result));
    }

    private JsonNode runNow(ApiRequest call) {
        if (!admin.runNow(call.id())) {
            throw Problem.notFound("Message " + call.id() + " is not delayed");
        }
        return Json.object();
    }

    private JsonNode purge(ApiRequest call) {
        MessageFilter filter = Filters.readNarrow(call, WAITING);
        return Json.object().put("count", admin.purgeMatching(filter));
    }
}
