package dev.txqueue;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The limits on what TxQueue stores. Each check returns its value or throws {@link IllegalArgumentException}. */
public final class Limits {

    /** Characters in the name of a queue, topic, type, codec or header. */
    public static final int NAME_LENGTH = 128;

    /** Characters in an ordering key, group, dedup key or schedule's name. */
    public static final int KEY_LENGTH = 512;

    /** UTF-8 bytes in all of a message's header names and values together. */
    public static final int HEADER_BYTES = 64 * 1024;

    public static final Duration LONGEST_DURATION = Duration.ofDays(36_525);

    /** Queues whose names start with this are TxQueue's own. */
    public static final String RESERVED_PREFIX = "txqueue.";

    private Limits() {}

    /** Checks the name of a queue or topic that an application uses. */
    public static String destination(String what, @Nullable String value) {
        return unreserved(what, name(what, value));
    }

    /** Checks the name of a schedule that an application makes. */
    public static String scheduleName(@Nullable String value) {
        return unreserved("The schedule's name", key("The schedule's name", value));
    }

    private static String unreserved(String what, String name) {
        if (name.startsWith(RESERVED_PREFIX)) {
            throw refused(what, "must not start with '" + RESERVED_PREFIX + "', which is reserved");
        }
        return name;
    }

    public static String name(String what, @Nullable String value) {
        String name = bounded(what, value, NAME_LENGTH);
        if (name.isBlank() || !name.equals(name.strip())) {
            throw refused(what, "must not start or end with white space");
        }
        for (int i = 0; i < name.length(); i++) {
            if (Character.isISOControl(name.charAt(i))) {
                throw refused(what, "must not contain control characters");
            }
        }
        return name;
    }

    public static String key(String what, @Nullable String value) {
        String key = bounded(what, value, KEY_LENGTH);
        if (key.indexOf('\0') >= 0) {
            throw refused(what, "must not contain the NUL character");
        }
        return key;
    }

    /** Checks that the text can be written as UTF-8. */
    public static String text(String what, @Nullable String value) {
        if (value == null) {
            throw refused(what, "must not be null");
        }
        if (value.codePoints().anyMatch(point -> Character.getType(point) == Character.SURROGATE)) {
            throw refused(what, "contains half of a surrogate pair, which is not Unicode text");
        }
        return value;
    }

    /** Checks a duration that may be zero. */
    public static Duration duration(String what, @Nullable Duration value) {
        if (value == null || value.isNegative() || value.compareTo(LONGEST_DURATION) > 0) {
            throw refused(what, "must be between zero and 100 years, but is " + value);
        }
        return value;
    }

    public static Duration positiveDuration(String what, @Nullable Duration value) {
        Duration duration = duration(what, value);
        if (duration.toMillis() == 0) {
            throw refused(what, "must be at least a millisecond, but is " + value);
        }
        return duration;
    }

    private static String bounded(String what, @Nullable String value, int limit) {
        if (value == null || value.isEmpty()) {
            throw refused(what, "must not be null or empty");
        }
        if (value.length() > limit && value.codePointCount(0, value.length()) > limit) {
            throw refused(what, "is longer than the limit of " + limit + " characters");
        }
        return text(what, value);
    }

    private static IllegalArgumentException refused(String what, String why) {
        return new IllegalArgumentException(what + " " + why);
    }
}
