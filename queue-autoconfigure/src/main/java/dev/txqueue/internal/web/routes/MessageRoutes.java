package dev.txqueue.internal.web.routes;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;
import static dev.txqueue.internal.web.routes.Route.doneOrNotFound;
import static dev.txqueue.internal.web.routes.Route.get;
import static dev.txqueue.internal.web.routes.Route.post;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.txqueue.Attempt;
import dev.txqueue.CancelResult;
import dev.txqueue.MessageDetails;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessagePage;
import dev.txqueue.MessageState;
import dev.txqueue.QueueAdmin;
import dev.txqueue.SendResult;
import dev.txqueue.internal.web.protocol.Count;
import dev.txqueue.internal.web.protocol.Problem;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Browsing messages, and acting on those that wait, run or are in history. */
record MessageRoutes(QueueAdmin admin) {

    private static final int MAX_IDS = 10_000;
    private static final Set<MessageState> WAITING =
            Set.of(MessageState.READY, MessageState.SCHEDULED, MessageState.BLOCKED);

    private record Browse(
            @JsonUnwrapped FilterFields filter,
            @Nullable Set<MessageState> state,
            @Nullable String cursor,

            @Count(otherwise = 50, max = MessagePage.LONGEST)
            int limit) {}

    private record Purge(
            @JsonUnwrapped FilterFields filter,
            @Nullable Set<MessageState> state,
            @Nullable List<Long> ids) {}

    private record Replay(
            @JsonUnwrapped FilterFields filter, @Nullable List<Long> ids) {}

    private record Move(
            @JsonUnwrapped FilterFields filter,
            @Nullable Set<MessageState> state,
            @Nullable List<Long> ids,
            @Nullable Long keysUpTo,
            String to) {}

    private record ByKey(String queue, String key) {}

    private record ListIds(
            @JsonUnwrapped FilterFields filter,
            @Nullable Set<MessageState> state,
            @Nullable String cursor) {}

    private record IdPage(List<String> ids, @Nullable String next) {}

    private record DetailsView(
            @JsonUnwrapped @JsonIgnoreProperties({"payload", "deliveries", "log", "holder", "progress", "result"})
            MessageDetails message,

            String payloadText,
            @Nullable String resultText,
            List<AttemptView> deliveries,
            List<LineView> log,
            @JsonInclude(NON_NULL) MessageDetails.@Nullable Holder holder,
            @JsonInclude(NON_NULL) MessageDetails.@Nullable Progress progress) {}

    private record AttemptView(@JsonUnwrapped Attempt attempt, boolean failed) {}

    private record LineView(Instant at, @Nullable String text) {}

    List<Route> routes() {
        return List.of(
                get("/messages", Browse.class, this::browse),
                get("/messages/ids", ListIds.class, this::ids),
                get("/messages/by-key", ByKey.class, this::findByKey),
                get("/messages/{id}", this::find),
                post("/messages/{id}/cancel", this::cancel),
                post("/messages/{id}/run-now", this::runNow),
                post("/messages/{id}/replay", this::replay),
                post("/messages/replay", Replay.class, this::replayMatching),
                post("/messages/move", Move.class, this::move),
                post("/messages/purge", Purge.class, this::purge));
    }

    private MessagePage browse(Browse in, ApiRequest request) {
        Set<MessageState> states = requireNonNullElse(in.state(), EnumSet.allOf(MessageState.class));
        return admin.browse(in.filter().toRead(states, request), in.cursor(), in.limit());
    }

    /** It reads on only while pages come back full, so a filter that matches little costs one page's work. */
    private IdPage ids(ListIds in, ApiRequest request) {
        MessageFilter filter =
                in.filter().toRead(requireNonNullElse(in.state(), EnumSet.allOf(MessageState.class)), request);
        List<String> ids = new ArrayList<>();
        String cursor = in.cursor();
        MessagePage page;
        do {
            page = admin.browse(filter, cursor, MessagePage.LONGEST);
            page.messages().forEach(message -> ids.add(Long.toString(message.id())));
            cursor = page.next();
        } while (cursor != null && page.messages().size() == MessagePage.LONGEST && ids.size() < MAX_IDS);
        return new IdPage(ids, cursor);
    }

    private DetailsView find(ApiRequest request) {
        return view(
                admin.find(request.id())
                        .orElseThrow(
                                () -> Problem.notFound("There is no message " + request.id() + ", or it has ended")),
                request);
    }

    private DetailsView findByKey(ByKey in, ApiRequest request) {
        return view(
                admin.find(in.queue(), in.key())
                        .orElseThrow(() -> Problem.notFound("The queue has no message with that key, or it has ended")),
                request);
    }

    private static DetailsView view(MessageDetails message, ApiRequest request) {
        return new DetailsView(
                message,
                message.payload(),
                message.result(),
                message.deliveries().stream()
                        .map(it -> new AttemptView(it, it.error() != null))
                        .toList(),
                message.log().stream()
                        .map(it -> new LineView(it.at(), request.reveal(it.text())))
                        .toList(),
                message.holder(),
                message.progress());
    }

    private Object cancel(ApiRequest request) {
        CancelResult result = admin.cancel(request.id());
        if (result == CancelResult.NOT_FOUND) {
            throw Problem.notFound("Message " + request.id() + " is not waiting or running");
        }
        return Map.of("result", result);
    }

    private Object runNow(ApiRequest request) {
        return doneOrNotFound(admin.runNow(request.id()), "Message " + request.id() + " is not delayed");
    }

    private SendResult replay(ApiRequest request) {
        return admin.replay(request.id())
                .orElseThrow(() -> Problem.notFound("Message " + request.id() + " is not in history"));
    }

    private Object replayMatching(Replay in, ApiRequest request) {
        return Map.of(
                "count", admin.replayMatching(in.filter().toChange(Set.of(MessageState.DONE), in.ids(), request)));
    }

    private Object move(Move in, ApiRequest request) {
        Set<MessageState> states = requireNonNullElse(in.state(), EnumSet.allOf(MessageState.class));
        return Map.of(
                "count",
                admin.move(
                        in.filter().toChange(states, in.ids(), request),
                        in.to(),
                        requireNonNullElse(in.keysUpTo(), 0L)));
    }

    private Object purge(Purge in, ApiRequest request) {
        return Map.of(
                "count",
                admin.purgeMatching(in.filter().toChange(requireNonNullElse(in.state(), WAITING), in.ids(), request)));
    }
}
