package dev.txqueue.internal.worker;

import dev.txqueue.internal.delivery.LeasedMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One queue's leased messages that have not started, oldest lease first. A follower has no place of its own in its
 * group, so it may start only when another of that group and lease has finished. {@link QueueWorker} guards it.
 */
final class Buffer {

    private record Places(long token, @Nullable String group) {

        static Places of(LeasedMessage leased) {
            return new Places(leased.lease().token(), leased.message().group());
        }
    }

    private final Deque<LeasedMessage> ready = new ArrayDeque<>();
    private final Map<Places, Deque<LeasedMessage>> followers = new LinkedHashMap<>();
    private int following;

    /** How many may start now. */
    int ready() {
        return ready.size();
    }

    int size() {
        return ready.size() + following;
    }

    void add(List<LeasedMessage> messages, List<LeasedMessage> theirFollowers) {
        ready.addAll(messages);
        theirFollowers.forEach(leased -> followers
                .computeIfAbsent(Places.of(leased), unused -> new ArrayDeque<>())
                .add(leased));
        following += theirFollowers.size();
    }

    /** Removes the messages for one call. Some must be ready. */
    List<LeasedMessage> takeCall() {
        return LeasedMessage.takeCall(ready);
    }

    /** Gives a finished message's place to the next follower, if it has one. */
    void handOn(LeasedMessage finished) {
        followers.computeIfPresent(Places.of(finished), (places, line) -> {
            following--;
            makeReady(line.removeFirst());
            return line.isEmpty() ? null : line;
        });
    }

    /** When the oldest was received. There must be one. */
    long oldestAt() {
        if (following == 0) {
            return ready.getFirst().receivedAt();
        }
        long followerAt = followers.values().iterator().next().getFirst().receivedAt();
        return hasReadyBy(followerAt) ? ready.getFirst().receivedAt() : followerAt;
    }

    /** Removes those that were received by this time. */
    List<LeasedMessage> removeUpTo(long time) {
        List<LeasedMessage> removed = new ArrayList<>();
        while (hasReadyBy(time)) {
            removed.add(ready.removeFirst());
        }
        for (Iterator<Deque<LeasedMessage>> lines = followers.values().iterator(); lines.hasNext(); ) {
            Deque<LeasedMessage> line = lines.next();
            if (line.getFirst().receivedAt() - time <= 0) {
                removed.addAll(line);
                following -= line.size();
                lines.remove();
            }
        }
        return removed;
    }

    private void makeReady(LeasedMessage follower) {
        Deque<LeasedMessage> older = new ArrayDeque<>(0);
        while (hasReadyBy(follower.receivedAt() - 1)) {
            older.push(ready.removeFirst());
        }
        ready.addFirst(follower);
        older.forEach(ready::addFirst);
    }

    private boolean hasReadyBy(long time) {
        return !ready.isEmpty() && ready.getFirst().receivedAt() - time <= 0;
    }
}
