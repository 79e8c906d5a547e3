package dev.txqueue.internal.message;

import java.io.PrintWriter;
import java.io.StringWriter;

/**
 * What went wrong, as text that any database can store.
 *
 * @param summary one line or a few, by which dead letters are grouped
 * @param detail the stack trace, where there is one
 */
public record Failure(String summary, String detail) {

    private static final int SUMMARY_LENGTH = 1000;
    private static final int DETAIL_LENGTH = 16_000;

    public Failure {
        summary = storable(bothEnds(summary), SUMMARY_LENGTH);
        detail = storable(detail, DETAIL_LENGTH);
    }

    public static Failure of(String explanation) {
        return new Failure(explanation, explanation);
    }

    public static Failure of(Throwable error) {
        try {
            StringWriter trace = new StringWriter();
            error.printStackTrace(new PrintWriter(trace));
            return new Failure(error.toString(), trace.toString());
        } catch (RuntimeException | StackOverflowError unprintable) {
            return of(error.getClass().getName());
        }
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
        if (text.length() <= length
                && text.chars().noneMatch(unit -> unit == 0 || Character.isSurrogate((char) unit))) {
            return text;
        }
        StringBuilder kept = new StringBuilder();
        text.codePoints()
                .limit(length)
                .map(point -> point == 0 || Character.getType(point) == Character.SURROGATE ? 0xFFFD : point)
                .forEach(kept::appendCodePoint);
        return kept.toString();
    }
}
