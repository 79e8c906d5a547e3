package dev.txqueue.internal.message;

import dev.txqueue.Limits;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.jspecify.annotations.Nullable;

/**
 * What went wrong, as text that any database can store.
 *
 * @param summary one line or a few, by which dead letters are grouped
 * @param detail the stack trace, where there is one
 * @param step the step of a workflow in which it happened
 */
public record Failure(
        String summary, String detail, @Nullable String step) {

    private static final int SUMMARY_LENGTH = 1000;
    private static final int DETAIL_LENGTH = 16_000;

    public Failure {
        summary = storable(bothEnds(summary), SUMMARY_LENGTH);
        detail = storable(detail, DETAIL_LENGTH);
        step = step == null ? null : storable(step, Limits.NAME_LENGTH);
    }

    public static Failure of(String explanation) {
        return new Failure(explanation, explanation, null);
    }

    public static Failure of(Throwable error) {
        try {
            StringWriter trace = new StringWriter();
            error.printStackTrace(new PrintWriter(trace));
            return new Failure(error.toString(), trace.toString(), null);
        } catch (RuntimeException | StackOverflowError unprintable) {
            return of(error.getClass().getName());
        }
    }

    public Failure inStep(String name) {
        return new Failure(summary, detail, name);
    }

    /** Some languages name the exception after its stack trace. */
    private static String bothEnds(String text) {
        int half = (SUMMARY_LENGTH - 1) / 2;
        return text.codePointCount(0, text.length()) <= SUMMARY_LENGTH
                ? text
                : text.substring(0, text.offsetByCodePoints(0, half)) + "…"
                        + text.substring(text.offsetByCodePoints(text.length(), -half));
    }

    /** Cuts the text to length, and replaces NUL and unpaired surrogates. */
    public static String storable(String text, int length) {
        if (text.length() <= length && isPlain(text)) {
            return text;
        }
        StringBuilder kept = new StringBuilder();
        text.codePoints()
                .limit(length)
                .map(point -> point == 0 || Character.getType(point) == Character.SURROGATE ? 0xFFFD : point)
                .forEach(kept::appendCodePoint);
        return kept.toString();
    }

    private static boolean isPlain(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) == 0 || Character.isSurrogate(text.charAt(i))) {
                return false;
            }
        }
        return true;
    }
}
