package dev.txqueue.internal.web;

import dev.txqueue.Attempt;
import dev.txqueue.MessageDetails;
import dev.txqueue.MessageSummary;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Messages as one caller may see them. Each field is named here, so that a new one never slips out by itself. */
record MessageViews(ApiRequest call) {

    JsonNode summary(MessageSummary message) {
        return Json.object()
                .put("id", Json.id(message.id()))
                .put("queue", message.queue())
                .put("state", Json.word(message.state()))
                .put("type", message.type())
                .put("priority", Json.word(message.priority()))
                .put("orderingKey", message.orderingKey())
                .put("group", message.group())
                .put("dedupKey", message.dedupKey())
                .put("enqueuedAt", Json.time(message.enqueuedAt()))
                .put("dueAt", Json.time(message.dueAt()))
                .put("endedAt", Json.time(message.endedAt()))
                .put("attempts", message.attempts())
                .put("reason", Json.word(message.reason()))
                .put("lastError", call.reveal(message.lastError()));
    }

    JsonNode details(MessageDetails message) {
        ObjectNode view = Json.object()
                .put("id", Json.id(message.id()))
                .put("queue", message.queue())
                .put("state", Json.word(message.state()))
                .put("type", message.type())
                .put("priority", Json.word(message.priority()))
                .put("orderingKey", message.orderingKey())
                .put("group", message.group())
                .put("dedupKey", message.dedupKey())
                .put("enqueuedAt", Json.time(message.enqueuedAt()))
                .put("dueAt", Json.time(message.dueAt()))
                .put("expiresAt", Json.time(message.expiresAt()))
                .put("attempts", message.attempts())
                .put("reason", Json.word(message.reason()))
                .put("codec", message.codec())
                .put("payloadText", call.reveal(message.payload()));
        ObjectNode headers = view.putObject("headers");
        message.headers().forEach((name, value) -> headers.put(name, call.reveal(value)));
        view.setAll(Json.list("deliveries", message.deliveries(), this::delivery));
        view.setAll(Json.list("log", message.log(), this::line));
        MessageDetails.Holder holder = message.holder();
        if (holder != null) {
            view.putObject("holder").put("node", holder.node()).put("since", Json.time(holder.since()));
        }
        MessageDetails.Progress progress = message.progress();
        if (progress != null) {
            view.putObject("progress").put("done", progress.done()).put("total", progress.total());
        }
        return view;
    }

    private JsonNode delivery(Attempt attempt) {
        return Json.object()
                .put("startedAt", Json.time(attempt.startedAt()))
                .put("endedAt", Json.time(attempt.endedAt()))
                .put("node", attempt.node())
                .put("failed", attempt.error() != null)
                .put("error", call.reveal(attempt.error()));
    }

    private JsonNode line(MessageDetails.LogLine line) {
        return Json.object().put("at", Json.time(line.at())).put("text", call.reveal(line.text()));
    }
}
