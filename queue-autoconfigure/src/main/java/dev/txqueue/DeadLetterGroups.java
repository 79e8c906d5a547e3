package dev.txqueue;

import java.time.Instant;
import java.util.List;

/**
 * A queue's dead letters by error.
 *
 * @param groups the 200 largest, the largest first
 * @param complete false if the queue has too many letters to read, and only the oldest were counted
 * @param letters how many were counted
 * @param groupCount how many groups they form
 */
public record DeadLetterGroups(List<Group> groups, boolean complete, long letters, int groupCount) {

    /**
     * Letters with one reason, whose errors differ at most in numbers and UUIDs.
     *
     * @param id names to {@link MessageFilter#withErrorGroup} the letters that fit {@code error}. It is safe in a URL
     * @param error the line that sums up their error, with {@code #} for each number and UUID in which they differ
     * @param exampleId the letter that died last
     * @param heldKeys how many of them hold back an ordering key
     */
    public record Group(
            String id,
            DeadLetter.Reason reason,
            String error,
            long count,
            long heldKeys,
            long exampleId,
            Instant firstDiedAt,
            Instant lastDiedAt) {}
}
