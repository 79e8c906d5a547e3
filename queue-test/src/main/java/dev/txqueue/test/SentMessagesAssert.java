package dev.txqueue.test;

import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.AbstractAssert;

/** Assertions on what a test has sent. Each failure lists all of it. */
public final class SentMessagesAssert extends AbstractAssert<SentMessagesAssert, SentMessages> {

    private static final int MAX_LISTED = 50;

    SentMessagesAssert(SentMessages actual) {
        super(actual, SentMessagesAssert.class);
    }

    /** Exactly one message there has this payload, compared field by field. Goes on to that message. */
    public SentMessageAssert hasSent(String destination, Object payload) {
        return single(
                destination,
                message -> message.stored().matches(payload),
                info.representation().toStringOf(payload));
    }

    /** Exactly one message there is of this type. Goes on to that message. */
    public SentMessageAssert hasSent(String destination, Class<?> type) {
        StoredPayload.checkReachable(type);
        return single(destination, message -> message.stored().as(type).isPresent(), type.getSimpleName());
    }

    /** The messages there have these payloads, in this order. */
    public SentMessagesAssert hasSentExactly(String destination, Object... payloads) {
        List<SentMessage> sent = actual.sent(destination);
        if (sent.size() != payloads.length
                || !IntStream.range(0, payloads.length)
                        .allMatch(i -> sent.get(i).stored().matches(payloads[i]))) {
            throw notAsExpected(
                    "exactly " + info.representation().toStringOf(payloads) + " in '" + destination + "'", destination);
        }
        return this;
    }

    public SentMessagesAssert hasSentNothingTo(String destination) {
        if (!actual.sent(destination).isEmpty()) {
            throw notAsExpected("nothing in '" + destination + "'", destination);
        }
        return this;
    }

    public SentMessagesAssert hasSentNothing() {
        if (!actual.sent().isEmpty()) {
            throw notAsExpected("nothing", "");
        }
        return this;
    }

    private SentMessageAssert single(String destination, Predicate<SentMessage> wanted, String what) {
        List<SentMessage> found =
                actual.sent(destination).stream().filter(wanted).toList();
        if (found.size() != 1) {
            throw notAsExpected("one %s in '%s', and found %d".formatted(what, destination, found.size()), destination);
        }
        return new SentMessageAssert(found.get(0));
    }

    private AssertionError notAsExpected(String expected, String listedFirst) {
        List<SentMessage> sent = actual.sent();
        String list = sent.stream()
                .sorted(Comparator.comparing(message -> !message.destination().equals(listedFirst)))
                .limit(MAX_LISTED)
                .map(message -> "\n  " + message)
                .collect(Collectors.joining());
        String rest = sent.size() > MAX_LISTED ? "\n  and " + (sent.size() - MAX_LISTED) + " more" : "";
        return failure("%nExpected %s. %s", expected, sent.isEmpty() ? "Nothing was sent." : "Sent:" + list + rest);
    }
}
