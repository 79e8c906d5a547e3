package dev.txqueue.test;

import dev.txqueue.Priority;
import java.time.Duration;
import org.assertj.core.api.AbstractAssert;
import org.assertj.core.api.Assertions;
import org.assertj.core.api.ObjectAssert;
import org.jspecify.annotations.Nullable;

/** Assertions on one message. Each failure shows all of it. */
public final class SentMessageAssert extends AbstractAssert<SentMessageAssert, SentMessage> {

    SentMessageAssert(SentMessage actual) {
        super(actual, SentMessageAssert.class);
    }

    public SentMessageAssert withDelay(Duration delay) {
        return with("delay", delay, actual.options().delay());
    }

    public SentMessageAssert withTtl(Duration ttl) {
        return with("ttl", ttl, actual.options().ttl());
    }

    public SentMessageAssert withPriority(Priority priority) {
        return with("priority", priority, actual.options().priority());
    }

    public SentMessageAssert withOrderingKey(String key) {
        return with("orderingKey", key, actual.options().orderingKey());
    }

    public SentMessageAssert withGroup(String group) {
        return with("group", group, actual.options().group());
    }

    public SentMessageAssert withDedupKey(String key) {
        return with("dedupKey", key, actual.options().dedupKey());
    }

    public SentMessageAssert withDebounceKey(String key) {
        return with("debounceKey", key, actual.options().debounceKey());
    }

    public SentMessageAssert withDebounce(String key, Duration quiet) {
        return withDebounceKey(key).withDelay(quiet);
    }

    public SentMessageAssert withDebounce(String key, Duration quiet, Duration longestWait) {
        return withDebounce(key, quiet)
                .with("longestWait", longestWait, actual.options().longestWait());
    }

    public SentMessageAssert withHeader(String name, String value) {
        return with("header " + name, value, actual.headers().get(name));
    }

    /** Goes on to the decoded payload. */
    public <T> ObjectAssert<T> payload(Class<T> type) {
        T payload = actual.stored()
                .as(type)
                .orElseThrow(() -> failure("%nExpected a %s. Sent:%n  %s", type.getSimpleName(), actual));
        return Assertions.assertThatObject(payload).as("%s", actual);
    }

    private SentMessageAssert with(String what, Object expected, @Nullable Object found) {
        if (!expected.equals(found)) {
            throw failureWithActualExpected(found, expected, "%nExpected %s=%s. Sent:%n  %s", what, expected, actual);
        }
        return this;
    }
}
