package dev.txqueue.internal.store.admin;

import dev.txqueue.MessageState;
import dev.txqueue.internal.jdbc.Session;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Narrows a scan's window to the messages that contain a text. The database searches, so no payload travels. */
final class TextSearch {

    private static final int AT_ONCE = 50;
    private static final long MAX_BYTES = 32 << 20;

    /** Searching this much counts as reading one more row. */
    private static final int BYTES_PER_ROW = 4096;

    private record Searched(long id, long bytes, boolean found) {}

    private TextSearch() {}

    /** The window ends early once it has had its share of bytes. */
    static MessageScan.Window narrow(Session session, MessageScan.Window window, String text) {
        List<MessageScan.Hit> candidates = window.hits();
        Set<Long> found = new HashSet<>();
        long bytes = 0;
        int reached = 0;
        while (reached < candidates.size() && bytes < MAX_BYTES) {
            List<MessageScan.Hit> some = candidates.subList(reached, Math.min(reached + AT_ONCE, candidates.size()));
            for (Searched message : search(session, some, text)) {
                bytes += message.bytes();
                if (message.found()) {
                    found.add(message.id());
                }
            }
            reached += some.size();
        }
        return new MessageScan.Window(
                candidates.subList(0, reached).stream()
                        .filter(hit -> found.contains(hit.message().id())
                                || Objects.toString(hit.message().lastError(), "")
                                        .contains(text))
                        .toList(),
                window.read() + (int) (bytes / BYTES_PER_ROW),
                reached < candidates.size() ? candidates.get(reached - 1).place() : window.next());
    }

    private static List<Searched> search(Session session, List<MessageScan.Hit> hits, String text) {
        return session.sql(hits.get(0).message().state() == MessageState.DONE ? "search-history" : "search-messages")
                .with("text", text)
                .with("bytes", text.getBytes(StandardCharsets.UTF_8))
                .in("ids", hits.stream().map(hit -> hit.message().id()).toList())
                .list(row -> new Searched(row.getLong(1), row.getLong(2), row.getInt(3) == 1));
    }
}
