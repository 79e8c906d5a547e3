package dev.txqueue.internal.store.portable;

import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.store.lease.Leasing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Picks a lease's {@linkplain Leasing.Grant followers}, each of a picked message's group and priority: first the ready
 * ones, so that the whole group has had its turn, and then blocked ones.
 */
final class Followers {

    /** Fewer for a line would not pay for its listing, so with many lines only some are followed. */
    private static final int LEAST_SHARE = 64;

    private static final long NODE_IS_GONE = Micros.of(Duration.ofMinutes(1));

    private Followers() {}

    /** Returns the ids of those that it has locked. */
    static List<Long> lock(Session session, MessagePicker picker) {
        Leasing.Request request = picker.request();
        if (request.followers() == 0 || picker.lines().isEmpty() || firstReleaseRuns(session)) {
            return List.of();
        }

        List<Long> ids = new ArrayList<>();
        long bytes = picker.bytes();
        for (GroupLine.Entry entry : candidates(session, picker)) {
            bytes += entry.size();
            if (ids.size() == request.followers() || bytes > request.maxBytes()) {
                break;
            }
            ids.add(entry.id());
        }
        // One may have been moved since it was listed.
        return session
                .sql("lock-followers")
                .with("now", session.now())
                .in("ids", ids.stream().sorted().toList())
                .list(row -> Map.entry(row.getLong(1), row.getString(2)))
                .stream()
                .filter(locked -> locked.getValue().equals(request.queue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Lines share the followers by how many of their messages were picked. */
    private static List<GroupLine.Entry> candidates(Session session, MessagePicker picker) {
        Leasing.Request request = picker.request();
        int heads = picker.lines().values().stream().mapToInt(Integer::intValue).sum();
        Map<GroupLine, Integer> shares = new LinkedHashMap<>();
        List<Sql> listings = new ArrayList<>();
        picker.lines().forEach((line, picked) -> {
            if (shares.size() <= request.followers() / LEAST_SHARE) {
                int share = Math.min(request.followers(), Math.max(LEAST_SHARE, request.followers() * picked / heads));
                shares.put(line, share);
                listings.add(line.listing(session, request.queue(), State.WAITING, picked + share));
                listings.add(line.listing(session, request.queue(), State.BLOCKED, share));
            }
        });

        Map<GroupLine, List<GroupLine.Entry>> listed = GroupLine.list(listings);
        Set<Long> picked = new HashSet<>(picker.picked());
        return shares.entrySet().stream()
                .flatMap(share -> listed.getOrDefault(share.getKey(), List.of()).stream()
                        .filter(entry -> entry.tier() != Position.SUSPECTS && !picked.contains(entry.id()))
                        .limit(share.getValue()))
                .toList();
    }

    /** Such a node, which records no settings, would make all of a lost lease's messages ready at once. */
    private static boolean firstReleaseRuns(Session session) {
        return !session.sql("first-release-node")
                .with("since", session.now() - NODE_IS_GONE)
                .longs()
                .isEmpty();
    }
}
