package dev.txqueue.internal.store;

import dev.txqueue.Subscription;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;

/** Which queues get a topic's messages. */
public final class Subscriptions {

    private static final long ABANDONED_AFTER = Micros.of(Duration.ofDays(1));

    /** A subscription as a listener declares it. */
    public record Declared(String topic, String queue) implements Comparable<Declared> {

        @Override
        public int compareTo(Declared other) {
            return Comparator.comparing(Declared::topic)
                    .thenComparing(Declared::queue)
                    .compare(this, other);
        }
    }

    /** Creates those that are missing. Like {@link #serve}, it writes in one order, so that nodes cannot deadlock. */
    public void create(Session session, Collection<Declared> declared) {
        new TreeSet<>(declared)
                .forEach(each -> with(session.sql("ensure-subscription"), each).later());
    }

    /** Notes that a running node serves these. */
    public void serve(Session session, Collection<Declared> declared) {
        new TreeSet<>(declared)
                .forEach(each -> with(session.sql("serve-subscription"), each).later());
    }

    public boolean remove(Session session, Declared subscription) {
        return with(session.sql("unsubscribe"), subscription).update() > 0;
    }

    /** Sorted, so that publishers take dedup keys in one order. */
    public List<String> queuesOf(Session session, String topic) {
        return session.sql("subscribers").with("topic", topic).list(row -> row.getString(1));
    }

    public List<Subscription> list(Session session) {
        return session.sql("subscriptions")
                .list(row -> new Subscription(
                        row.getString("topic"),
                        row.getString("queue"),
                        Micros.toInstant(row.getLong("served_at")),
                        row.getLong("now") - row.getLong("served_at") > ABANDONED_AFTER));
    }

    private static Sql with(Sql sql, Declared subscription) {
        return sql.with("topic", subscription.topic()).with("queue", subscription.queue());
    }
}
