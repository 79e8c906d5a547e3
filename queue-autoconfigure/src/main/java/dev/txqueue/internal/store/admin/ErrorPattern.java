package dev.txqueue.internal.store.admin;

import static java.util.Objects.requireNonNull;

import dev.txqueue.DeadLetter;
import dev.txqueue.MessageSummary;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** What the dead letters of one group share. Errors often quote an id, which would give each a group of its own. */
public record ErrorPattern(DeadLetter.Reason reason, String text) {

    private static final Pattern VARIABLE =
            Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|(?<!\\p{Alnum})\\d+");

    /** An error's own {@code #} counts too, so that all the lines of a group have the same places. */
    private static final Pattern PLACE = Pattern.compile("#|" + VARIABLE.pattern());

    private static final Pattern PYTHON_EXCEPTION =
            Pattern.compile("(?s).*Traceback \\(most recent call last\\):\\R(.*)");
    private static final Pattern GROUP_ID = Pattern.compile("([^_]+)_(\\p{XDigit}+)");
    private static final int MAX_JOINED_LINES = 3;
    /** What a group's id has room for. Any further place counts as varying. */
    private static final int MAX_PLACES = 256;

    /**
     * A group as an operator sees it.
     *
     * @param id stands for exactly this text, so that it never reaches a letter with another number than it shows
     * @param text with {@code #} for each number or UUID that is not the same in all
     */
    public record Shown(String id, String text) {}

    public static ErrorPattern of(MessageSummary letter) {
        return new ErrorPattern(
                requireNonNull(letter.reason()),
                VARIABLE.matcher(headline(letter)).replaceAll("#"));
    }

    /** The first line with text, and the next if that only leads in to it. Python names its exception last. */
    public static String headline(MessageSummary letter) {
        String error = requireNonNull(letter.lastError());
        Matcher python = PYTHON_EXCEPTION.matcher(error);
        if (python.matches()) {
            return python.group(1)
                    .lines()
                    .filter(line -> line.matches("\\S.*"))
                    .findFirst()
                    .orElse(error);
        }
        List<String> lines = error.lines()
                .filter(line -> !line.isBlank())
                .limit(MAX_JOINED_LINES)
                .toList();
        String headline = lines.isEmpty() ? error : lines.get(0);
        for (int i = 1; i < lines.size() && headline.matches(".*[:{\\[]\\s*"); i++) {
            headline = headline.stripTrailing() + " " + lines.get(i).strip();
        }
        return headline;
    }

    /** Given the headlines of this pattern's letters. */
    public Shown show(List<String> headlines) {
        List<String> first = places(headlines.get(0));
        BigInteger varying = BigInteger.ZERO;
        for (String headline : Set.copyOf(headlines)) {
            List<String> values = places(headline);
            for (int i = 0; i < Math.min(values.size(), MAX_PLACES); i++) {
                varying = values.get(i).equals(first.get(i)) ? varying : varying.setBit(i);
            }
        }
        return mask(reason, headlines.get(0), varying);
    }

    public static boolean isInGroup(MessageSummary letter, String id) {
        Matcher parts = GROUP_ID.matcher(id);
        return parts.matches()
                && mask(requireNonNull(letter.reason()), headline(letter), new BigInteger(parts.group(2), 16))
                        .id()
                        .equals(id);
    }

    private static List<String> places(String headline) {
        return PLACE.matcher(headline).results().map(MatchResult::group).toList();
    }

    private static Shown mask(DeadLetter.Reason reason, String headline, BigInteger varying) {
        Iterator<Boolean> masked = IntStream.iterate(0, i -> i + 1)
                .mapToObj(i -> i >= MAX_PLACES || varying.testBit(i))
                .iterator();
        String text = PLACE.matcher(headline).replaceAll(place -> masked.next() ? "#" : place.group());
        UUID hash = UUID.nameUUIDFromBytes((reason + " " + text).getBytes(StandardCharsets.UTF_8));
        return new Shown(hash + "_" + varying.toString(16), text);
    }
}
