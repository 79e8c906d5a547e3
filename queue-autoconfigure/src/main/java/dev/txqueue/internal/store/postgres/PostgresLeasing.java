package dev.txqueue.internal.store.postgres;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Unblocker;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessException;

final class PostgresLeasing implements Leasing {

    private static final String LEASE_LOST = "TXQ01";

    /** As a number of nudges, or as a group limit: the function leaves this queue to {@link Unblocker}. */
    private static final int LEFT_TO_JAVA = -1;

    /** What {@code lease_messages} says of one request besides its messages. */
    private record Report(Unblocked unblocked, long leftSize, int followers) {

        static final Report NOTHING = new Report(Unblocked.NONE, 0, 0);

        /** @param leased the followers come last */
        Grant grant(Request request, List<StoredMessage> leased) {
            int cut = leased.size() - followers;
            return new Grant(
                    request,
                    new ArrayList<>(leased.subList(0, cut)),
                    new ArrayList<>(leased.subList(cut, leased.size())),
                    unblocked,
                    leftSize);
        }
    }

    private final String node;
    private final Unblocker unblocker;

    PostgresLeasing(String node, Unblocker unblocker) {
        this.unblocker = unblocker;
        this.node = node;
    }

    @Override
    public Exchange exchange(Session session, List<StoredMessage> acks, List<Long> emptied, List<Request> requests) {
        Exchange first = roundTrip(session, acks, emptied, requests);
        List<Request> left = first.grants().stream()
                .filter(grant -> grant.unblocked().nudges() == LEFT_TO_JAVA)
                .map(Grant::request)
                .toList();
        if (left.isEmpty()) {
            return first;
        }
        Map<Long, Grant> second = session.atomically(open -> unblockAndLease(open, left));
        return new Exchange(
                first.now(),
                first.fenced(),
                first.grants().stream()
                        .map(grant -> second.getOrDefault(grant.request().token(), grant))
                        .toList());
    }

    private Map<Long, Grant> unblockAndLease(Session session, List<Request> requests) {
        List<Unblocked> unblocked = requests.stream()
                .map(request -> unblocker.unblock(session, request))
                .toList();
        Map<Long, Grant> byToken = new HashMap<>();
        for (Grant grant : roundTrip(
                        session,
                        List.of(),
                        List.of(),
                        requests.stream().map(Request::pastNudges).toList())
                .grants()) {
            byToken.put(
                    grant.request().token(),
                    new Grant(
                            grant.request(),
                            grant.messages(),
                            grant.followers(),
                            unblocked.get(byToken.size()),
                            grant.leftSize()));
        }
        return byToken;
    }

    private Exchange roundTrip(Session session, List<StoredMessage> acks, List<Long> emptied, List<Request> requests) {
        return withRequests(withAcks(session.sql("exchange"), acks), requests)
                .with("emptied", emptied)
                .execute(results -> {
                    Set<StoredMessage> fenced =
                            Sql.rows(results, row -> fenced(session, row, acks)).get(0);
                    Map<Long, List<StoredMessage>> leased =
                            Leasing.byRequest(requests, Sql.rows(results, StoredMessage::new));
                    Map<Long, Report> reports =
                            Sql.rows(results, PostgresLeasing::reports).get(0);
                    List<Grant> grants = requests.stream()
                            .map(request -> reports.getOrDefault(request.token(), Report.NOTHING)
                                    .grant(request, leased.getOrDefault(request.token(), List.of())))
                            .toList();
                    return new Exchange(session.now(), fenced, grants);
                });
    }

    @Override
    public Set<StoredMessage> ack(Session session, List<StoredMessage> messages) {
        StoredMessage first = messages.get(0);
        if (messages.size() == 1 && !first.takesTurns()) {
            return one(session, "ack-one", first).single(row -> row.getBoolean(1) ? Set.of() : Set.of(first));
        }
        return withAcks(session.sql("ack"), messages).single(row -> fenced(session, row, messages));
    }

    @Override
    public boolean acksWithCommit() {
        return true;
    }

    @Override
    public boolean ackAndCommit(Session session, StoredMessage message) {
        try {
            one(session, "ack-and-commit", message).update();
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
        List<Head> heads = new ArrayList<>();
        return session.sql("sweep").with("queues", queues).single(row -> {
            // A sweep that finds nothing waiting still returns one row.
            if (row.getString(4) != null) {
                heads.add(new Head(row.getString(4), row.getInt(5), new Position(row.getLong(6), row.getLong(7))));
            }
            return new Sweep(row.getLong(1), row.getBoolean(2), row.getBoolean(3), row.getLong(8), heads);
        });
    }

    @Override
    public Set<Long> renew(Session session, List<Long> tokens) {
        return Set.copyOf(session.sql("renew").in("tokens", tokens).longs());
    }

    private static Sql one(Session session, String statement, StoredMessage message) {
        return session.sql(statement).with("id", message.id()).with("token", message.token());
    }

    private static Sql withAcks(Sql sql, List<StoredMessage> acks) {
        return sql.with("ackIds", acks.stream().mapToLong(StoredMessage::id).toArray())
                .with("ackTokens", acks.stream().mapToLong(StoredMessage::token).toArray());
    }

    private Sql withRequests(Sql sql, List<Request> requests) {
        List<Position> after =
                requests.stream().flatMap(request -> request.after().stream()).toList();
        return sql.with("node", node)
                .with("queues", column(requests, Request::queue))
                .with("tokens", column(requests, Request::token))
                .with("durations", column(requests, Request::duration))
                .with("max", column(requests, Request::max))
                .with("followers", column(requests, Request::followers))
                .with("maxBytes", column(requests, Request::maxBytes))
                .with(
                        "groupLimits",
                        column(
                                requests,
                                request -> request.policy().groupRateLimit() == null
                                        ? request.policy().groupConcurrency()
                                        : LEFT_TO_JAVA))
                .with("afterDue", column(after, Position::dueAt))
                .with("afterId", column(after, Position::id))
                .with("suspectFrom", column(requests, Request::withSuspect).indexOf(true) + 1)
                .with("apart", requests.stream().anyMatch(Request::apart))
                .with("maxNudges", MAX_NUDGES);
    }

    private static <T> List<Object> column(List<T> rows, Function<T, Object> value) {
        return rows.stream().map(value).toList();
    }

    private static Set<StoredMessage> fenced(Session session, ResultSet row, List<StoredMessage> acks)
            throws SQLException {
        session.setNow(row.getLong(1));
        return Stream.of((Integer[]) row.getArray(2).getArray())
                .map(position -> acks.get(position - 1))
                .collect(Collectors.toSet());
    }

    private static Map<Long, Report> reports(ResultSet row) throws SQLException {
        Long[] values = (Long[]) row.getArray(1).getArray();
        Map<Long, Report> byToken = new HashMap<>();
        for (int i = 0; i < values.length; i += 6) {
            byToken.put(
                    values[i],
                    new Report(
                            new Unblocked(values[i + 1].intValue(), values[i + 2], values[i + 3].intValue()),
                            values[i + 4],
                            values[i + 5].intValue()));
        }
        return byToken;
    }
}
