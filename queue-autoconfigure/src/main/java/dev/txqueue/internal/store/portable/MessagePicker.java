package dev.txqueue.internal.store.portable;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.store.lease.Leasing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Picks the messages for one request, most urgent tier first. They are listed without locks and then locked by id,
 * because a locking scan would lock more than it returns on H2, and read payloads past the limit in bytes.
 */
final class MessagePicker {

    private static final List<Integer> TIERS = List.of(Position.SUSPECTS, 0, 1, 2);

    private record Listed(long id, String queue, int tier) {}

    private record Locked(Listed message, @Nullable String group, int priority) {}

    private final Leasing.Request request;
    private final List<Position> after;
    private final Set<Integer> exhausted = new HashSet<>();
    private final List<Long> picked = new ArrayList<>();
    private final Map<GroupLine, Integer> lines = new LinkedHashMap<>();
    private boolean wantsSuspect;
    private long bytes;
    private long leftSize;

    MessagePicker(Leasing.Request request) {
        this.request = request;
        this.after = new ArrayList<>(request.after());
        this.wantsSuspect = request.withSuspect();
    }

    /** Locks for all of them together, and goes on past what others have locked until each is full or finds no more. */
    static void pick(Session session, List<MessagePicker> pickers, Survey first) {
        List<MessagePicker> wanting = pickers;
        for (Survey survey = first; !wanting.isEmpty(); survey = new Survey(session, wanting)) {
            Map<Listed, MessagePicker> chosen = new HashMap<>();
            for (MessagePicker picker : wanting) {
                picker.choose(session, survey).forEach(message -> chosen.put(message, picker));
            }
            List<Locked> locked = session.sql("lock-due-messages")
                    .with("now", session.now())
                    .in("ids", chosen.keySet().stream().map(Listed::id).sorted().toList())
                    .list(row -> new Locked(
                            new Listed(row.getLong(1), row.getString(2), row.getInt(3)),
                            row.getString(4),
                            row.getInt(5)));
            for (Locked row : locked) {
                // It may have changed its queue or tier since it was listed.
                Optional.ofNullable(chosen.get(row.message())).ifPresent(picker -> picker.take(row));
            }
            wanting = wanting.stream()
                    .filter(picker -> !picker.openTiers(session).isEmpty())
                    .toList();
        }
    }

    Leasing.Request request() {
        return request;
    }

    /** The ids of the messages that it has locked. */
    List<Long> picked() {
        return picked;
    }

    /** How many of those stand in each line of a group. */
    Map<GroupLine, Integer> lines() {
        return lines;
    }

    /** No less than their size. */
    long bytes() {
        return bytes;
    }

    /** See {@link Leasing.Grant}. */
    long leftSize() {
        return leftSize;
    }

    /** This request's part of a {@link Survey}. */
    List<Sql> listings(Session session) {
        return openTiers(session).stream()
                .map(tier -> Survey.sql(session, "survey-tier", request)
                        .with("tier", tier)
                        .with("afterDue", after.get(tier).dueAt())
                        .with("afterId", after.get(tier).id())
                        .with("limit", limit(tier)))
                .toList();
    }

    private List<Listed> choose(Session session, Survey survey) {
        List<Listed> chosen = new ArrayList<>();
        if (survey.isPaused(request.queue())) {
            exhausted.addAll(TIERS);
        }
        for (int tier : openTiers(session)) {
            List<Survey.Entry> listed = survey.of(request.queue(), tier);
            for (Survey.Entry entry : listed) {
                if (chosen.size() == room()) {
                    return chosen;
                }
                if (bytes + entry.size() > request.maxBytes()) {
                    leftSize = entry.size();
                    return chosen;
                }
                after.set(tier, entry.position());
                bytes += entry.size();
                chosen.add(new Listed(entry.position().id(), request.queue(), tier));
            }
            if (listed.size() < limit(tier)) {
                exhausted.add(tier);
            }
        }
        return chosen;
    }

    private void take(Locked row) {
        picked.add(row.message().id());
        wantsSuspect &= row.message().tier() != Position.SUSPECTS;
        if (row.group() != null) {
            lines.merge(new GroupLine(row.group(), row.priority()), 1, Integer::sum);
        }
    }

    private List<Integer> openTiers(Session session) {
        return TIERS.stream()
                .filter(tier -> room() > 0 && leftSize == 0 && !exhausted.contains(tier))
                .filter(tier -> wantsSuspect || tier != Position.SUSPECTS)
                .filter(tier -> after.get(tier).dueAt() <= session.now())
                .toList();
    }

    private int limit(int tier) {
        return tier == Position.SUSPECTS ? 1 : room();
    }

    private int room() {
        return request.max() - picked.size();
    }
}
