package dev.txqueue.test;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.payload.Codecs;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The messages of one test, each as it was first seen: a retry or its key's turn changes a message's due time. */
final class SentLog {

    private final Tables tables;
    private final Codecs codecs;
    private final TreeMap<Long, SentMessage> seen = new TreeMap<>();
    private final Set<Long> ended = new HashSet<>();

    SentLog(Tables tables, Codecs codecs) {
        this.tables = tables;
        this.codecs = codecs;
    }

    /** All but those that were rolled back or cancelled, which have left the table without the kit's doing. */
    synchronized List<SentMessage> all(Session session) {
        Set<Long> present = note(tables.messages(session, 0, codecs));
        return seen.values().stream()
                .filter(message -> present.contains(message.id()) || ended.contains(message.id()))
                .toList();
    }

    /** Notes what has been sent since the last look. */
    synchronized void catchUp(Session session) {
        note(tables.messages(session, seen.isEmpty() ? 0 : seen.lastKey(), codecs));
    }

    /** The message was acknowledged, was replaced or has expired. */
    synchronized void ended(long id) {
        ended.add(id);
    }

    private Set<Long> note(List<SentMessage> messages) {
        messages.forEach(message -> seen.putIfAbsent(message.id(), message));
        return messages.stream().map(SentMessage::id).collect(Collectors.toSet());
    }
}
