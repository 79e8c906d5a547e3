package dev.txqueue.autoconfigure.settings;

import dev.txqueue.Limits;
import dev.txqueue.TxQueueSetupException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Checks of single settings. Each passes a value that is not set, and otherwise names the key that is wrong. */
final class Setting {

    private Setting() {}

    static void positive(String key, @Nullable Integer value) {
        check(key, value, value == null || value > 0, "must be at least 1");
    }

    static void positive(String key, @Nullable Duration value) {
        notNegative(key, value);
        check(key, value, value == null || value.toMillis() > 0, "must be at least 1ms");
    }

    static void notNegative(String key, @Nullable Duration value) {
        check(key, value, value == null || !value.isNegative(), "must not be negative");
        check(key, value, value == null || value.compareTo(Limits.LONGEST_DURATION) <= 0, "must be at most 100 years");
    }

    static void destination(String key, @Nullable String name) {
        try {
            if (name != null) {
                Limits.destination("The name in " + key, name);
            }
        } catch (IllegalArgumentException e) {
            throw new TxQueueSetupException(e.getMessage() + ".", "Correct that setting.", e);
        }
    }

    /** The value without the white space around it, or null if nothing is left. */
    static @Nullable String text(@Nullable String value) {
        return value == null || value.isBlank() ? null : value.strip();
    }

    static void check(String key, @Nullable Object value, boolean valid, String rule) {
        if (!valid) {
            throw invalid(key, value, rule);
        }
    }

    static TxQueueSetupException invalid(String key, @Nullable Object value, String rule) {
        return new TxQueueSetupException("%s %s, but is '%s'.".formatted(key, rule, value), "Correct that setting.");
    }
}
