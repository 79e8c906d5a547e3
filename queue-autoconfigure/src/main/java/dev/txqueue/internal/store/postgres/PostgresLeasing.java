package dev.txqueue.internal.store.postgres;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.lease.Leasing;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.dao.DataAccessException;

final class PostgresLeasing implements Leasing {

    private static final String LEASE_LOST = "TXQ01";

    private final String node;

    PostgresLeasing(String node) {
        this.node = node;
    }

    @Override
    public Exchange exchange(Session session, List<StoredMessage> acks, List<Long> retired, List<Request> requests) {
        Sql sql =
                withRequests(withAcks(session.sql("exchange"), acks), requests).with("retired", longs(retired));
        return sql.execute(results -> {
            Set<Long> fenced = Sql.rows(results, row -> fenced(session, row)).get(0);

            Nudges[] nudges = new Nudges[requests.size()];
            Arrays.fill(nudges, Nudges.NONE);
            Sql.rows(
                    results,
                    row -> nudges[row.getInt(1) - 1] = new Nudges(row.getInt(2), row.getLong(3), row.getInt(4)));

            List<StoredMessage> leased =
                    Sql.rows(results, row -> StoredMessage.read(queueOf(row.getLong(2), requests), row));
            List<Grant> grants = new ArrayList<>(requests.size());
            int from = 0;
            for (Request request : requests) {
                int to = from;
                while (to < leased.size() && leased.get(to).token() == request.token()) {
                    to++;
                }
                grants.add(new Grant(request, new ArrayList<>(leased.subList(from, to)), nudges[grants.size()]));
                from = to;
            }
            return new Exchange(session.now(), fenced, grants);
        });
    }

    @Override
    public Set<Long> ack(Session session, List<StoredMessage> messages) {
        StoredMessage first = messages.get(0);
        if (messages.size() > 1 || first.hasKeyOrGroup()) {
            return withAcks(session.sql("ack"), messages).single(row -> fenced(session, row));
        }
        return session.sql("ack-one")
                .with("id", first.id())
                .with("token", first.token())
                .single(row -> row.getBoolean(1) ? Set.of() : Set.of(first.id()));
    }

    @Override
    public boolean acksWithCommit() {
        return true;
    }

    @Override
    public boolean ackAndCommit(Session session, StoredMessage message) {
        try {
            session.sql("ack-and-commit")
                    .with("id", message.id())
                    .with("token", message.token())
                    .update();
            return true;
        } catch (DataAccessException e) {
            if (e.getCause() instanceof SQLException cause && LEASE_LOST.equals(cause.getSQLState())) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public Sweep sweep(Session session, List<String> queues) {
        record Row(long now, boolean hasExpiredLease, boolean hasStaleMessage, Optional<Head> head) {}
        List<Row> rows = session.sql("sweep")
                .with("queues", queues.toArray(String[]::new))
                .list(row -> new Row(row.getLong(1), row.getBoolean(2), row.getBoolean(3), head(row)));
        Row first = rows.get(0);
        List<Head> heads = rows.stream().flatMap(row -> row.head().stream()).toList();
        return new Sweep(first.now(), first.hasExpiredLease(), first.hasStaleMessage(), heads);
    }

    @Override
    public Set<Long> renew(Session session, List<Long> tokens) {
        return Set.copyOf(session.sql("renew").with("tokens", longs(tokens)).longs());
    }

    /** Ids are matched to their own token only: a stale delivery and a fresh one of a message can meet in one batch. */
    private static Sql withAcks(Sql sql, List<StoredMessage> acks) {
        Map<Long, List<StoredMessage>> runs = acks.stream().collect(Collectors.groupingBy(StoredMessage::token));
        long[] ids = new long[acks.size()];
        int[] ends = new int[runs.size()];
        int run = 0;
        int end = 0;
        for (List<StoredMessage> messages : runs.values()) {
            for (StoredMessage message : messages) {
                ids[end++] = message.id();
            }
            ends[run++] = end;
        }
        return sql.with("ackTokens", longs(runs.keySet())).with("ackEnds", ends).with("ackIds", ids);
    }

    private Sql withRequests(Sql sql, List<Request> requests) {
        List<Position> after = requests.stream()
                .flatMap(request -> request.after().subList(0, Position.NUDGES).stream())
                .toList();
        return sql.with("node", node)
                .with("queues", requests.stream().map(Request::queue).toArray(String[]::new))
                .with("tokens", requests.stream().mapToLong(Request::token).toArray())
                .with(
                        "durations",
                        requests.stream().mapToLong(Request::duration).toArray())
                .with("max", requests.stream().mapToInt(Request::max).toArray())
                .with("maxBytes", requests.stream().mapToLong(Request::maxBytes).toArray())
                .with("afterDue", after.stream().mapToLong(Position::dueAt).toArray())
                .with("afterId", after.stream().mapToLong(Position::id).toArray())
                .with(
                        "suspectFrom",
                        requests.stream().map(Request::withSuspect).toList().indexOf(true) + 1)
                .with(
                        "nudgesFrom",
                        requests.stream()
                                .mapToLong(it -> it.after().get(Position.NUDGES).dueAt())
                                .toArray())
                .with(
                        "groupLimits",
                        requests.stream()
                                .mapToInt(it -> it.policy().groupConcurrency())
                                .toArray())
                .with("maxNudges", MAX_NUDGES);
    }

    /** A sweep that finds nothing waiting still returns one row. */
    private static Optional<Head> head(ResultSet row) throws SQLException {
        String queue = row.getString(4);
        return queue == null
                ? Optional.empty()
                : Optional.of(new Head(queue, row.getInt(5), new Position(row.getLong(6), row.getLong(7))));
    }

    private static Set<Long> fenced(Session session, ResultSet row) throws SQLException {
        session.setNow(row.getLong(1));
        return Set.copyOf(Arrays.asList((Long[]) row.getArray(2).getArray()));
    }

    private static String queueOf(long token, List<Request> requests) {
        for (Request request : requests) {
            if (request.token() == token) {
                return request.queue();
            }
        }
        throw new IllegalStateException("A message came back under a lease that was not asked for");
    }

    private static long[] longs(Collection<Long> values) {
        return values.stream().mapToLong(Long::longValue).toArray();
    }
}
