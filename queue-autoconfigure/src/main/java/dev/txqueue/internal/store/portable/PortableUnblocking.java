package dev.txqueue.internal.store.portable;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.store.lease.Throttle;
import dev.txqueue.internal.store.lease.Unblocking;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The lock is that of the queue's row. One statement surveys the groups, and one for each priority lists their next messages. */
final class PortableUnblocking implements Unblocking {

    /** A group's free places, and where to look next for messages to fill them. */
    private record Room(GroupLine line, long places) {

        Room after(int found) {
            return new Room(new GroupLine(line.group(), line.priority() + 1), places - found);
        }

        boolean isOpen() {
            return places > 0 && line.priority() < Position.SUSPECTS;
        }
    }

    @Override
    public void lock(Session session, String queue) {
        Throttle.lock(session, queue);
    }

    @Override
    public List<Long> nextInGroups(Session session, String queue, Map<String, Integer> permits, int concurrency) {
        List<Long> next = new ArrayList<>();
        List<Room> rooms = rooms(session, queue, permits, concurrency);
        while (!rooms.isEmpty()) {
            Map<GroupLine, List<GroupLine.Entry>> listed = GroupLine.list(rooms.stream()
                    .map(room -> room.line().listing(session, queue, State.BLOCKED, room.places()))
                    .toList());
            listed.values().forEach(entries -> entries.forEach(entry -> next.add(entry.id())));
            rooms = rooms.stream()
                    .map(room -> room.after(
                            listed.getOrDefault(room.line(), List.of()).size()))
                    .filter(Room::isOpen)
                    .toList();
        }
        return next;
    }

    private static List<Room> rooms(Session session, String queue, Map<String, Integer> permits, int concurrency) {
        List<Map.Entry<String, Integer>> groups = List.copyOf(permits.entrySet());
        return session
                .sql("survey-groups")
                .with("queue", queue)
                .with("groups", groups.stream().map(Map.Entry::getKey).toArray(String[]::new))
                .list(row -> {
                    Map.Entry<String, Integer> group = groups.get(row.getInt(1) - 1);
                    long ready = row.getLong(2);
                    long places = Math.min(concurrency - ready - row.getLong(3), group.getValue() - ready);
                    int priority = row.getInt(4);
                    return new Room(new GroupLine(group.getKey(), priority), row.wasNull() ? 0 : places);
                })
                .stream()
                .filter(Room::isOpen)
                .toList();
    }
}
