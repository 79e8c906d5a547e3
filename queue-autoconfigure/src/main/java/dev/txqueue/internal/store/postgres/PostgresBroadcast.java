package dev.txqueue.internal.store.postgres;

import dev.txqueue.internal.jdbc.Broadcast;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Wakeups;
import dev.txqueue.internal.loop.Loop;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * LISTEN and NOTIFY. Notifications follow the commit on a connection of their own, because a NOTIFY inside the
 * business transaction makes all commits queue for one lock. A payload is the sender's name, then a line per queue.
 */
final class PostgresBroadcast implements Broadcast {

    private static final Logger log = LoggerFactory.getLogger(PostgresBroadcast.class);
    private static final long GAP = TimeUnit.MILLISECONDS.toNanos(4);
    private static final long HEAD_START = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long PING_AFTER = TimeUnit.SECONDS.toNanos(10);
    private static final int READ_MILLIS = 500;

    /** The SQL function's notification also stands for the commits that were under way, which are over this soon after. */
    private static final int ECHO_MILLIS = 5;
    /** With one more line, and three bytes to a character, this stays under PostgreSQL's 8,000 bytes. */
    private static final int PAYLOAD_CHARS = 2000;

    private final Sessions listening;
    private final Sessions sending;
    private final String channel;
    private final String node;
    private final Map<String, Long> unsent = new ConcurrentHashMap<>();
    private final Loop notifier = new Loop("notifier", this::notifyOthers);
    private volatile @Nullable Subscriber subscriber;

    PostgresBroadcast(Sessions listening, Sessions sending, String channel, String node) {
        this.listening = listening;
        this.sending = sending;
        this.channel = channel;
        this.node = node;
    }

    @Override
    public void send(String queue, long dueAt) {
        unsent.merge(queue, dueAt, Math::min);
        notifier.start();
        notifier.wake();
    }

    @Override
    public void listen(Wakeups.Listener listener) {
        Subscriber next = new Subscriber(listener);
        subscriber = next;
        next.loop.start();
    }

    @Override
    public void stopListening() {
        Subscriber current = subscriber;
        if (current != null) {
            current.loop.stop();
        }
    }

    @Override
    public void close() {
        stopListening();
        notifier.stop();
    }

    private long notifyOthers() {
        if (unsent.isEmpty()) {
            return Loop.UNTIL_WOKEN;
        }
        if (subscriber != null) {
            // This node's own workers are leasing just now, and every node that the notification wakes would slow them.
            pause(HEAD_START);
        }
        StringBuilder payload = new StringBuilder(node);
        for (Iterator<String> queues = unsent.keySet().iterator();
                queues.hasNext() && payload.length() < PAYLOAD_CHARS; ) {
            String queue = queues.next();
            payload.append('\n').append(unsent.remove(queue)).append(' ').append(queue);
        }
        sending.call(session -> session.sql("notify")
                .with("channel", channel)
                .with("payload", payload.toString())
                .update());
        // Commits in this gap share the next notification.
        pause(GAP);
        return 0;
    }

    private static void pause(long nanos) {
        long end = System.nanoTime() + nanos;
        for (long left = nanos; left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }

    private record Echo(long dueAt, long heardAt) {}

    private final class Subscriber {

        private static final Pattern LINE = Pattern.compile("\n(\\d{1,18}) ([^\n]+)");

        private final Wakeups.Listener listener;
        private final Loop loop = new Loop("subscriber", this::subscribe);
        private final Map<String, Echo> echoes = new HashMap<>();

        Subscriber(Wakeups.Listener listener) {
            this.listener = listener;
        }

        private long subscribe() {
            return listening.call(session -> {
                try {
                    return receive(session, session.connection().unwrap(PGConnection.class));
                } catch (SQLException e) {
                    throw Session.translate("LISTEN", e);
                }
            });
        }

        private long receive(Session session, PGConnection connection) throws SQLException {
            // A pooler makes up the process id that it reports. LISTEN would stay behind on one of its server
            // connections, and pile up notifications in whichever client got that next.
            if (connection.getBackendPID() != backendPid(session)) {
                log.info("TxQueue is behind a connection pooler, so it polls for other nodes' messages");
                return Loop.UNTIL_WOKEN;
            }
            execute(session, "LISTEN \"" + channel + '"');
            loop.succeeded();
            listener.missed();
            long heardAt = System.nanoTime();
            while (!loop.isStopped()) {
                for (PGNotification notification :
                        connection.getNotifications(echoes.isEmpty() ? READ_MILLIS : ECHO_MILLIS)) {
                    heardAt = System.nanoTime();
                    deliver(notification.getParameter());
                }
                echoIfDue();
                if (System.nanoTime() - heardAt > PING_AFTER) {
                    backendPid(session);
                    heardAt = System.nanoTime();
                }
            }
            execute(session, "UNLISTEN *");
            return 0;
        }

        private void deliver(String payload) {
            if (!payload.startsWith(node + '\n')) {
                LINE.matcher(payload)
                        .results()
                        .forEach(line ->
                                wake(line.group(2), Long.parseLong(line.group(1)), payload.startsWith("sql\n")));
            }
        }

        private void wake(String queue, long dueAt, boolean again) {
            listener.wake(queue, dueAt);
            if (again) {
                echoes.put(queue, new Echo(dueAt, System.nanoTime()));
            }
        }

        private void echoIfDue() {
            long quietSince = System.nanoTime() - TimeUnit.MILLISECONDS.toNanos(ECHO_MILLIS);
            for (Iterator<Map.Entry<String, Echo>> all = echoes.entrySet().iterator(); all.hasNext(); ) {
                Map.Entry<String, Echo> echo = all.next();
                if (echo.getValue().heardAt() - quietSince <= 0) {
                    listener.wake(echo.getKey(), echo.getValue().dueAt());
                    all.remove();
                }
            }
        }

        private static int backendPid(Session session) {
            return session.sql("backend-pid").single(row -> row.getInt(1));
        }

        private static void execute(Session session, String sql) throws SQLException {
            try (Statement statement = session.connection().createStatement()) {
                statement.execute(sql);
            }
        }
    }
}
