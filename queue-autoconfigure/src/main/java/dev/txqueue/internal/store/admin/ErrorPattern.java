package dev.txqueue.internal.store.admin;

import static java.util.Objects.requireNonNull;

import dev.txqueue.DeadLetter;
import dev.txqueue.MessageSummary;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** What the dead letters of one group share. Errors often quote an id, which would give each a group of its own. */
public record ErrorPattern(DeadLetter.Reason reason, String text) {

    private static final Pattern VARIABLE =
            Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|(?<!\\p{Alnum})\\d+");

    /** An error's own {@code #} counts too, so that all the lines of a group have the same places. */
    private static final Pattern PLACE = Pattern.compile("#|" + VARIABLE.pattern());

    public static ErrorPattern of(MessageSummary letter) {
        return new ErrorPattern(
                requireNonNull(letter.reason()),
                VARIABLE.matcher(firstLine(letter)).replaceAll("#"));
    }

    public static String firstLine(MessageSummary letter) {
        return requireNonNull(letter.lastError()).lines().findFirst().orElse("");
    }

    /** Any of one group's lines, with {@code #} for each number or UUID that is not the same in all. */
    public static String common(List<String> lines) {
        List<List<String>> values = lines.stream()
                .distinct()
                .map(line ->
                        PLACE.matcher(line).results().map(MatchResult::group).toList())
                .toList();
        Iterator<String> shown = IntStream.range(0, values.get(0).size())
                .mapToObj(i -> values.stream().map(it -> it.get(i)).distinct().count() == 1
                        ? values.get(0).get(i)
                        : "#")
                .iterator();
        return PLACE.matcher(lines.get(0)).replaceAll(place -> shown.next());
    }

    public String id() {
        return UUID.nameUUIDFromBytes((reason + " " + text).getBytes(StandardCharsets.UTF_8))
                .toString();
    }
}
