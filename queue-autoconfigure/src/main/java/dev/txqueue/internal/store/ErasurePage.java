package dev.txqueue.internal.store;

import dev.txqueue.internal.jdbc.Session;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The first rows that some messages have in a table in which one message may have any number. A transaction erases no
 * more than a page of them, since it may be the poller's, with a deadline and every queue waiting for it.
 */
final class ErasurePage {

    private static final int ROWS = 5000;

    /** One message's rows of one kind on the page, and the key of the last. */
    private record Share(long message, String kind, int rows, long last) {}

    private final Session session;
    private final List<Long> ids;
    private final List<Share> shares;

    /** @param statement gives a {@link Share}'s columns for each message that has rows among the first {@code :limit} */
    ErasurePage(Session session, String statement, List<Long> ids) {
        this.session = session;
        this.ids = ids.stream().sorted().toList();
        this.shares = session.sql(statement)
                .in("ids", this.ids)
                .with("limit", ROWS)
                .list(row -> new Share(row.getLong(1), row.getString(2), row.getInt(3), row.getLong(4)));
        shares.sort(Comparator.comparingLong(Share::message));
    }

    List<Long> messagesWith(String kind) {
        return shares.stream()
                .filter(share -> share.kind().equals(kind))
                .map(Share::message)
                .toList();
    }

    /** Runs {@code erase-KIND} and {@code erase-KIND-up-to}. Returns the messages that may have more of that kind. */
    List<Long> erase(String kind) {
        List<Long> whole = new ArrayList<>();
        List<Long> unfinished = List.of();
        int rows = 0;
        for (Share share : shares) {
            if (share.kind().equals(kind)) {
                rows += share.rows();
                if (rows >= ROWS) {
                    session.sql("erase-" + kind + "-up-to")
                            .with("id", share.message())
                            .with("last", share.last())
                            .update();
                    unfinished = ids.subList(ids.indexOf(share.message()), ids.size());
                    break;
                }
                whole.add(share.message());
            }
        }
        session.sql("erase-" + kind).in("ids", whole).update();
        return unfinished;
    }
}
