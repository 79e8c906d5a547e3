package dev.txqueue.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.txqueue.DeadLetter;
import dev.txqueue.DeadLetterGroups;
import dev.txqueue.GroupBacklog;
import dev.txqueue.HeldKey;
import dev.txqueue.Limits;
import dev.txqueue.MessageDetails;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessagePage;
import dev.txqueue.MessageState;
import dev.txqueue.MessageSummary;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.store.admin.ErrorPattern;
import dev.txqueue.internal.store.admin.Inspection;
import dev.txqueue.internal.store.admin.MessageScan;
import dev.txqueue.internal.store.admin.MessageScan.Hit;
import dev.txqueue.internal.store.admin.MessageScan.Window;
import dev.txqueue.internal.store.admin.ScanPlace;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Lists and groups messages, and never reads more than a fixed number of rows to do it. */
public final class Browser {

    private static final int MAX_ROWS = 20_000;
    private static final int WINDOW = 500;
    private static final int MAX_GROUPS = 200;

    private final Sessions sessions;

    private final Inspection inspection;

    public Browser(Sessions sessions, Inspection inspection) {
        this.sessions = sessions;
        this.inspection = inspection;
    }

    static MessageFilter lettersOf(String queue) {
        return MessageFilter.inQueue(queue).withState(MessageState.DEAD);
    }

    Optional<MessageDetails> find(long id) {
        return sessions.transact(session -> inspection.find(session, id));
    }

    Optional<MessageDetails> find(String queue, String dedupKey) {
        Checks.queue(queue);
        Limits.key("dedupKey", dedupKey);
        return sessions.transact(session -> inspection.find(session, queue, dedupKey));
    }

    List<DeadLetter> deadLetters(String queue, int limit) {
        MessageScan scan = MessageScan.quickest(lettersOf(queue));
        Checks.limit(limit, Integer.MAX_VALUE);
        return sessions.transact(session -> scan.read(session, ScanPlace.START, limit).hits().stream()
                .flatMap(hit -> inspection.deadLetter(session, hit.message().id()).stream())
                .map(Inspection.Letter::letter)
                .toList());
    }

    List<HeldKey> heldKeys(String queue, int limit) {
        Checks.queue(queue);
        Checks.limit(limit, MessagePage.LONGEST);
        return sessions.transact(session -> inspection.heldKeys(session, queue, limit));
    }

    List<GroupBacklog> groupBacklogs(String queue, int limit) {
        Checks.queue(queue);
        Checks.limit(limit, MessagePage.LONGEST);
        return sessions.transact(session -> inspection.groupBacklogs(session, queue, limit));
    }

    MessagePage page(MessageFilter filter, @Nullable String cursor, int limit) {
        Checks.limit(limit, MessagePage.LONGEST);
        // One more than the page holds shows whether another follows.
        Window found = collect(filter, cursor == null ? ScanPlace.START : ScanPlace.ofCursor(cursor), limit + 1);
        ScanPlace next =
                found.hits().size() > limit ? found.hits().get(limit - 1).place() : found.next();
        return new MessagePage(
                found.hits().stream().limit(limit).map(Hit::message).toList(), next == null ? null : next.cursor());
    }

    DeadLetterGroups groups(String queue) {
        Window found = collect(lettersOf(queue), ScanPlace.START, MAX_ROWS);
        List<DeadLetterGroups.Group> groups = found.hits().stream()
                .collect(Collectors.groupingBy(
                        hit -> ErrorPattern.of(hit.message()), LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(letters -> group(letters.getKey(), letters.getValue()))
                .sorted(Comparator.comparingLong(DeadLetterGroups.Group::count).reversed())
                .toList();
        return new DeadLetterGroups(
                groups.stream().limit(MAX_GROUPS).toList(),
                found.next() == null,
                found.hits().size(),
                groups.size());
    }

    private Window collect(MessageFilter filter, ScanPlace from, int wanted) {
        MessageScan scan = MessageScan.quickest(filter);
        return sessions.transact(session -> {
            List<Hit> hits = new ArrayList<>();
            int read = 0;
            ScanPlace place = from;
            while (place != null && hits.size() < wanted && read < MAX_ROWS) {
                boolean allMatched = read == hits.size();
                Window window = scan.read(session, place, allMatched ? Math.min(wanted - read, WINDOW) : WINDOW);
                hits.addAll(window.hits());
                read += window.read();
                place = window.next();
            }
            return new Window(hits, read, place);
        });
    }

    private static DeadLetterGroups.Group group(ErrorPattern pattern, List<Hit> hits) {
        List<MessageSummary> letters = hits.stream().map(Hit::message).toList();
        MessageSummary first = Collections.min(letters, Comparator.comparing(Browser::diedAt));
        MessageSummary last = Collections.max(letters, Comparator.comparing(Browser::diedAt));
        ErrorPattern.Shown shown =
                pattern.show(letters.stream().map(ErrorPattern::headline).toList());
        return new DeadLetterGroups.Group(
                shown.id(),
                pattern.reason(),
                shown.text(),
                letters.size(),
                hits.stream().filter(Hit::holdsKey).count(),
                last.id(),
                diedAt(first),
                diedAt(last));
    }

    private static Instant diedAt(MessageSummary letter) {
        return requireNonNull(letter.endedAt());
    }
}
