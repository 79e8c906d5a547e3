package dev.txqueue.internal.store.lease;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.policy.QueuePolicy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The statements on a worker's hot path, which each database does in its own best way. */
public interface Leasing {

    /** The most nudges that one exchange reads for a queue. */
    int MAX_NUDGES = 1000;

    /**
     * What a node wants from one queue.
     *
     * @param maxBytes the lease ends before the first message that would pass this
     * @param after where to start in each tier
     * @param withSuspect whether to take one suspect too; at most one request of an exchange may
     * @param apart whether each message gets a lease of its own, with tokens that count up from {@code token}. Such a
     *     request is the only one of its exchange
     * @param followers how many {@linkplain Grant followers} it takes beyond {@code max}. A database need not give any
     */
    record Request(
            String queue,
            long token,
            QueuePolicy policy,
            long duration,
            int max,
            long maxBytes,
            List<Position> after,
            boolean withSuspect,
            boolean apart,
            int followers) {

        public Request(
                String queue,
                long token,
                QueuePolicy policy,
                long duration,
                int max,
                long maxBytes,
                List<Position> after,
                boolean withSuspect) {
            this(queue, token, policy, duration, max, maxBytes, after, withSuspect, false, 0);
        }

        /** Leaves this much of {@code max} to followers. */
        public Request withFollowers(int count) {
            return new Request(queue, token, policy, duration, max - count, maxBytes, after, withSuspect, apart, count);
        }

        /** For a lease whose nudges have been read already. */
        public Request pastNudges() {
            List<Position> positions = new ArrayList<>(after);
            positions.set(Position.NUDGES, new Position(Long.MAX_VALUE, 0));
            return new Request(queue, token, policy, duration, max, maxBytes, positions, withSuspect, apart, followers);
        }

        Request limitedTo(int fewer) {
            return new Request(queue, token, policy, duration, fewer, maxBytes, after, withSuspect, apart, followers);
        }
    }

    /** How many of a queue's nudges an exchange read, up to which time, and how many messages that unblocked. */
    record Unblocked(int nudges, long reached, int messages) {

        public static final Unblocked NONE = new Unblocked(0, 0, 0);
    }

    /**
     * The answer to a request, with its messages in the order in which they should run.
     *
     * @param followers further messages of the groups in {@code messages}, leased ahead of a place. Each may start
     *     only in the place of one of its group that has finished, which spares the group a commit between the two
     * @param leftSize the size of the message that {@code maxBytes} had no room for, or zero
     */
    record Grant(
            Request request,
            List<StoredMessage> messages,
            List<StoredMessage> followers,
            Unblocked unblocked,
            long leftSize) {

        private static final Comparator<StoredMessage> URGENCY = Comparator.comparing(StoredMessage::priority)
                .thenComparingLong(StoredMessage::dueAt)
                .thenComparingLong(StoredMessage::id);

        public Grant {
            messages.sort(URGENCY);
            followers.sort(URGENCY);
        }

        /** The messages, and then the followers. */
        public List<StoredMessage> all() {
            return followers.isEmpty()
                    ? messages
                    : Stream.concat(messages.stream(), followers.stream()).toList();
        }

        /** Whether a limit ended the lease, so that more may be due. */
        public boolean isFull() {
            return messages.size() >= request.max() || leftSize > 0;
        }

        public boolean hasMoreNudges() {
            return unblocked.nudges() == MAX_NUDGES;
        }
    }

    /**
     * The answer to an exchange.
     *
     * @param fenced the acks that changed nothing
     * @param grants one for each request, in order
     */
    record Exchange(long now, Set<StoredMessage> fenced, List<Grant> grants) {}

    /** The first entry in one tier of a queue, due or not. */
    record Head(String queue, int tier, Position position) {}

    /**
     * What a look at the whole database found.
     *
     * @param scheduleDueAt when a schedule next wants a visit, or zero if there is none
     */
    record Sweep(long now, boolean hasExpiredLease, boolean hasStaleMessage, long scheduleDueAt, List<Head> heads) {}

    /**
     * Acks, deletes emptied leases, unblocks and leases. It may be called outside a transaction.
     *
     * @param requests sorted by queue, the order in which their locks are taken
     */
    Exchange exchange(Session session, List<StoredMessage> acks, List<Long> emptied, List<Request> requests);

    /** Deletes messages and lets their keys and groups go on, in a transaction of any isolation. Returns those that were fenced off. */
    Set<StoredMessage> ack(Session session, List<StoredMessage> messages);

    /** Whether this database can {@link #ackAndCommit}. */
    default boolean acksWithCommit() {
        return false;
    }

    /** Acks and commits in one round trip, or does neither and returns false if the lease is lost. */
    default boolean ackAndCommit(Session session, StoredMessage message) {
        throw new UnsupportedOperationException();
    }

    Sweep sweep(Session session, List<String> queues);

    /** The leased messages under the token of the request that each answers. */
    static Map<Long, List<StoredMessage>> byRequest(List<Request> requests, List<StoredMessage> leased) {
        return requests.size() == 1
                ? Map.of(requests.get(0).token(), leased)
                : leased.stream().collect(Collectors.groupingBy(StoredMessage::token));
    }

    /** Gives each lease its full duration again, without waiting for locks, and returns those that it renewed. */
    Set<Long> renew(Session session, List<Long> tokens);
}
