package dev.txqueue.internal.web;

import dev.txqueue.MessageFilter;
import dev.txqueue.MessageState;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The filter that browsing, purging, redriving and discarding share. */
final class Filters {

    private Filters() {}

    /** The filter's fields, and then these. */
    static String[] fieldsAnd(String... more) {
        return Stream.concat(
                        Stream.of("queue", "type", "key", "headerName", "headerValue", "errorGroup"), Stream.of(more))
                .toArray(String[]::new);
    }

    static MessageFilter read(ApiRequest call, Set<MessageState> defaultStates) {
        Input input = call.input();
        Optional<String> errorGroup = input.text("errorGroup");
        boolean byHeader = input.json("headerName").isPresent()
                || input.json("headerValue").isPresent();
        // Whether something matches would confirm a guess at a header or an error.
        if (byHeader || errorGroup.isPresent()) {
            call.caller().require(Right.PAYLOADS);
        }
        MessageFilter filter = new MessageFilter(
                input.text("queue").orElse(null),
                input.choices("state", MessageState.class).orElse(defaultStates),
                input.text("type").orElse(null),
                input.text("key").orElse(null),
                byHeader ? Map.of(input.required("headerName"), input.required("headerValue")) : Map.of(),
                null);
        if (errorGroup.isPresent() && !filter.states().contains(MessageState.DEAD)) {
            throw Problem.badRequest("'errorGroup' matches only dead letters, so 'state' must include dead");
        }
        return errorGroup.map(filter::withErrorGroup).orElse(filter);
    }

    /** Like {@link #read}, for a change: a forgotten value must not widen it to every queue. */
    static MessageFilter readNarrow(ApiRequest call, Set<MessageState> defaultStates) {
        call.input().refuseNulls();
        MessageFilter filter = read(call, defaultStates);
        if (filter.queue() == null && filter.headers().isEmpty()) {
            throw Problem.badRequest("Give 'queue', or 'headerName' and 'headerValue'");
        }
        return filter;
    }
}
