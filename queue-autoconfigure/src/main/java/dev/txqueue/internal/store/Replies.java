package dev.txqueue.internal.store;

import dev.txqueue.Limits;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Wakeups;
import dev.txqueue.internal.message.Ending;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.observation.Outcome;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Answers to requests, kept until the caller's node takes them. */
public final class Replies implements Transitions.EndListener {

    /** The name under which a new reply is announced to {@link Wakeups}. */
    public static final String WAKEUP = Limits.RESERVED_PREFIX + "replies";

    private static final long KEPT_FOR = Micros.of(Duration.ofMinutes(10));

    /** With neither a value nor a failure, the listener returned nothing. */
    public record Reply(
            long requestId,
            @Nullable Encoded value,
            @Nullable String failure) {}

    /** A request that expires needs no reply: its caller has timed out. */
    @Override
    public void ended(Session session, List<Ending> endings) {
        for (Ending ending : endings) {
            if (ending.message().wantsReply() && !ending.message().isDead() && ending.outcome() != Outcome.EXPIRED) {
                Encoded value = ending.result();
                session.sql("insert-reply")
                        .with("id", ending.message().id())
                        .with("expires", session.now() + KEPT_FOR)
                        .with("failure", ending.error())
                        .with("codec", value == null ? null : value.codec())
                        .with("payload", value == null ? null : value.bytes())
                        .later();
                session.wake(WAKEUP, session.now());
            }
        }
    }

    /** The replies that have come for these requests. */
    public static List<Reply> read(Session session, List<Long> requestIds) {
        return session.sql("read-replies").in("ids", requestIds).list(row -> {
            String codec = row.getString("codec");
            return new Reply(
                    row.getLong("request_id"),
                    codec == null ? null : new Encoded(codec, row.getBytes("payload")),
                    row.getString("failure"));
        });
    }

    public static void delete(Session session, List<Long> requestIds) {
        session.sql("delete-replies").in("ids", requestIds).update();
    }
}
