package dev.txqueue.internal.store;

import dev.txqueue.Limits;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Wakeups;
import dev.txqueue.internal.payload.Encoded;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Answers to requests, kept until the caller's node takes them. */
public final class Replies {

    /** The name under which a new reply is announced to {@link Wakeups}. */
    public static final String WAKEUP = Limits.RESERVED_PREFIX + "replies";

    private static final long KEPT_FOR = Micros.of(Duration.ofMinutes(10));

    /** With neither a value nor a failure, the listener returned nothing. */
    public record Reply(
            long requestId,
            @Nullable Encoded value,
            @Nullable String failure) {}

    /** Reads and deletes the replies that have come for these requests. */
    public List<Reply> take(Session session, List<Long> requestIds) {
        List<Reply> replies = session.sql("read-replies")
                .with("ids", requestIds)
                .list(row -> {
                    String codec = row.getString("codec");
                    return new Reply(
                            row.getLong("request_id"),
                            codec == null ? null : new Encoded(codec, row.getBytes("payload")),
                            row.getString("failure"));
                });
        replies.forEach(reply -> delete(session, reply.requestId()));
        return replies;
    }

    public static void answer(Session session, long requestId, @Nullable Encoded value) {
        insert(session, new Reply(requestId, value, null));
    }

    public static void fail(Session session, long requestId, String failure) {
        insert(session, new Reply(requestId, null, failure));
    }

    static void delete(Session session, long requestId) {
        session.sql("delete-reply").with("id", requestId).later();
    }

    private static void insert(Session session, Reply reply) {
        Encoded value = reply.value();
        session.sql("insert-reply")
                .with("id", reply.requestId())
                .with("expires", session.now() + KEPT_FOR)
                .with("failure", reply.failure())
                .with("codec", value == null ? null : value.codec())
                .with("payload", value == null ? null : value.bytes())
                .later();
        session.wake(WAKEUP, session.now());
    }
}
