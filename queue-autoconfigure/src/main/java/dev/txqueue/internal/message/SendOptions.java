package dev.txqueue.internal.message;

import dev.txqueue.Limits;
import dev.txqueue.Priority;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** How a message is to be delivered. It is immutable, and each option is checked as it is set. */
public final class SendOptions implements Cloneable {

    public static final SendOptions NONE = new SendOptions();

    private static final Instant MAX_AT = Instant.parse("9999-12-31T00:00:00Z");

    private @Nullable Duration delay;
    private @Nullable Instant at;
    private @Nullable Duration ttl;
    private Priority priority = Priority.NORMAL;
    private @Nullable String orderingKey;
    private @Nullable String group;
    private @Nullable String dedupKey;
    private @Nullable String lookupKey;
    private @Nullable Debounce debounce;
    private boolean atMostOnce;
    private boolean wantsReply;
    private @Nullable String watcher;

    private record Debounce(String key, Duration quiet, Duration longestWait) {}

    private SendOptions() {}

    /** Those of a stored message that say how it runs, without its times and its dedup or debounce key. */
    public static SendOptions of(MessageRow message) {
        return NONE.with(it -> {
            it.priority = message.priority();
            it.orderingKey = message.orderingKey();
            it.group = message.group();
            it.atMostOnce = message.atMostOnce();
        });
    }

    public SendOptions delay(Duration value) {
        return with(it -> it.delay = Limits.duration("delay", value));
    }

    public SendOptions at(Instant time) {
        Assert.notNull(time, "at must not be null");
        Assert.isTrue(
                !time.isBefore(Instant.EPOCH) && !time.isAfter(MAX_AT),
                () -> "at must be in the years 1970 to 9999, but is " + time);
        return with(it -> it.at = time);
    }

    public SendOptions ttl(Duration value) {
        return with(it -> it.ttl = Limits.positiveDuration("ttl", value));
    }

    public SendOptions priority(Priority value) {
        Assert.notNull(value, "priority must not be null");
        return with(it -> it.priority = value);
    }

    public SendOptions orderingKey(String key) {
        return with(it -> it.orderingKey = Limits.key("orderingKey", key));
    }

    public SendOptions group(String name) {
        return with(it -> it.group = Limits.key("group", name));
    }

    public SendOptions dedupKey(String key) {
        return with(it -> it.dedupKey = Limits.key("dedupKey", key));
    }

    public SendOptions debounce(String key, Duration quiet, Duration longestWait) {
        Debounce checked = new Debounce(
                Limits.key("The debounce key", key),
                Limits.duration("The quiet period", quiet),
                Limits.duration("The longest wait", longestWait));
        Assert.isTrue(longestWait.compareTo(quiet) >= 0, "The longest wait must not be shorter than the quiet period");
        return with(it -> it.debounce = checked);
    }

    /** A key by which the message is found, as by a dedup key, but which any number of messages may have. */
    public SendOptions lookupKey(String key) {
        return with(it -> it.lookupKey = key);
    }

    public SendOptions atMostOnce() {
        return with(it -> it.atMostOnce = true);
    }

    public SendOptions withReply() {
        return with(it -> it.wantsReply = true);
    }

    /** @param value a feature's name, a colon, and what that feature needs to know when it hears of the message's end */
    public SendOptions watcher(String value) {
        return with(it -> it.watcher = value);
    }

    public @Nullable Duration delay() {
        return delay;
    }

    public @Nullable Instant at() {
        return at;
    }

    public @Nullable Duration ttl() {
        return ttl;
    }

    public Priority priority() {
        return priority;
    }

    public @Nullable String orderingKey() {
        return orderingKey;
    }

    public @Nullable String group() {
        return group;
    }

    public @Nullable String dedupKey() {
        return dedupKey;
    }

    public boolean isAtMostOnce() {
        return atMostOnce;
    }

    public @Nullable String debounceKey() {
        return debounce == null ? null : debounce.key();
    }

    public @Nullable Duration longestWait() {
        return debounce == null ? null : debounce.longestWait();
    }

    /** When a message sent at this time is due, which may be in the past. */
    public long dueAt(long now) {
        return at != null ? Micros.of(at) : now + delayMicros();
    }

    /** Whether the message must wait for its turn. */
    public boolean startsBlocked() {
        return orderingKey != null || group != null || debounce != null;
    }

    /** When a poller first has something to do about a message sent at this time. */
    public long wakeAt(long now) {
        return startsBlocked() && group == null ? now : Math.max(now, dueAt(now));
    }

    /** Gives the options to a statement that inserts a message. */
    Sql bindTo(Sql insert) {
        return insert.with("at", at == null ? null : Micros.of(at))
                .with("delay", delayMicros() == 0 ? null : delayMicros())
                .with("longestWait", debounce == null ? null : Micros.of(debounce.longestWait()))
                .with("ttl", ttl == null ? null : Micros.of(ttl))
                .with("priority", Priorities.stored(priority))
                .with("orderingKey", orderingKey)
                .with("group", group)
                .with("key", dedupKey != null ? dedupKey : debounce != null ? debounce.key() : lookupKey)
                .with("atMostOnce", atMostOnce)
                .with("wantsReply", wantsReply)
                .with("watcher", watcher);
    }

    private SendOptions with(Consumer<SendOptions> change) {
        SendOptions copy = copy();
        change.accept(copy);
        Assert.isTrue(copy.delay == null || copy.at == null, "delay and at conflict: set one of them");
        Assert.isTrue(
                copy.orderingKey == null || copy.group == null, "orderingKey and group conflict: set one of them");
        Assert.isTrue(
                copy.debounce == null || (copy.orderingKey == null && copy.group == null && copy.dedupKey == null),
                "debounce conflicts with orderingKey, group and dedupKey: set one key");
        Assert.isTrue(
                copy.debounce == null || (copy.delay == null && copy.at == null),
                "debounce conflicts with delay and at: its quiet period is its delay");
        return copy;
    }

    private long delayMicros() {
        return delay != null ? Micros.of(delay) : debounce != null ? Micros.of(debounce.quiet()) : 0;
    }

    private SendOptions copy() {
        try {
            return (SendOptions) clone();
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }
}
