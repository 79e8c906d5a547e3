package dev.txqueue.internal.store.lease;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.Ending;
import dev.txqueue.internal.message.MessageCounter;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.DeadLetters;
import dev.txqueue.internal.store.DedupKeys;
import dev.txqueue.internal.store.Journal;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Transitions;
import dev.txqueue.observation.Outcome;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The one way out. It writes any mix of outcomes as a set, each fenced by its lease token, with all that follows from them. */
public final class Settler {

    private final String node;
    private final Leasing leasing;
    private final Transitions transitions;
    private final Journal journal;
    private final DeadLetters deadLetters;
    private final MessageCounter counter;
    private final boolean commitsAreReal;

    /** @param commitsAreReal false in the test kit, whose connections only pretend to commit */
    public Settler(
            String node,
            Leasing leasing,
            Transitions transitions,
            Journal journal,
            DeadLetters deadLetters,
            MessageCounter counter,
            boolean commitsAreReal) {
        this.node = node;
        this.leasing = leasing;
        this.transitions = transitions;
        this.journal = journal;
        this.deadLetters = deadLetters;
        this.counter = counter;
        this.commitsAreReal = commitsAreReal;
    }

    /** What became of each settlement, as {@link #settle} says it, and what was leased. */
    public record Exchanged(List<Optional<Outcome>> outcomes, Leasing.Exchange exchange) {}

    /**
     * Settles in a transaction of TxQueue's own, and waits for no lock. Returns what became of each message, in order,
     * or nothing for one to try again, because someone else has locked it or the dedup key that its cancel would free.
     */
    public List<Optional<Outcome>> settle(Session session, List<Settlement> settlements) {
        List<Long> ids = settlements.stream().map(it -> it.message().id()).toList();
        Map<Long, MessageRow> locked = MessageRows.tryLock(session, ids);
        Map<Long, MessageRow> busy = MessageRows.busy(session, ids, locked);
        Changes changes = new Changes(session);
        List<Optional<Outcome>> outcomes = new ArrayList<>();
        for (Settlement settlement : settlements) {
            long id = settlement.message().id();
            MessageRow row = locked.getOrDefault(id, busy.get(id));
            if (row == null || !row.isHeldBy(settlement.message().token())) {
                outcomes.add(Optional.of(Outcome.LEASE_LOST));
            } else if (busy.containsKey(id)
                    || (endsCancelled(settlement, row) && !DedupKeys.tryLock(session, row.queue(), row.dedupKey()))) {
                outcomes.add(Optional.empty());
            } else {
                outcomes.add(Optional.of(changes.add(settlement, row)));
            }
        }
        changes.write();
        count(session, settlements, outcomes);
        return outcomes;
    }

    /**
     * Settles, deletes emptied leases and leases anew, in one commit. The acks' deletes are part of
     * {@link Leasing#exchange}, which
     * makes it one round trip on PostgreSQL where nothing else follows from them. They may wait for a lock.
     */
    public Exchanged settleAndLease(
            Session outer, List<Settlement> settlements, List<Long> emptied, List<Leasing.Request> requests) {
        Function<Session, Exchanged> work = session -> {
            List<Settlement> acks = settlements.stream().filter(Settler::isAck).toList();
            Iterator<Optional<Outcome>> others = settle(
                            session,
                            settlements.stream().filter(it -> !isAck(it)).toList())
                    .iterator();
            session.flush();
            Leasing.Exchange exchange = leasing.exchange(session, messages(acks), emptied, requests);
            Set<String> leasedFrom = exchange.grants().stream()
                    .filter(grant -> !grant.isFull())
                    .map(grant -> grant.request().queue())
                    .collect(Collectors.toSet());
            Iterator<Optional<Outcome>> ofAcks =
                    afterAcks(session, acks, exchange.fenced(), leasedFrom).iterator();
            return new Exchanged(
                    settlements.stream()
                            .map(it -> (isAck(it) ? ofAcks : others).next())
                            .toList(),
                    exchange);
        };
        return settlements.stream().allMatch(Settlement::isPlainAck) ? work.apply(outer) : outer.atomically(work);
    }

    /** Acks in a listener's transaction, at any isolation. Returns false if a lease is lost, and it must then roll back. */
    public boolean acknowledge(Session session, List<Settlement> acks) {
        boolean held = leasing.ack(session, messages(acks)).isEmpty();
        if (held) {
            afterAcks(session, acks, Set.of(), Set.of());
        }
        return held;
    }

    /** Whether {@link #acknowledgeAndCommit} can write these: deleting one row must be all that there is to do. */
    public boolean canCarryCommit(List<Settlement> acks) {
        Settlement first = acks.get(0);
        return commitsAreReal
                && leasing.acksWithCommit()
                && acks.size() == 1
                && first.isPlainAck()
                && !first.message().takesTurns();
    }

    /**
     * Sends the transaction's COMMIT along with its ack, which spares a transactional listener one round trip in three.
     * Returns false if the lease is lost. Nothing has then been committed, and the transaction must roll back.
     */
    public boolean acknowledgeAndCommit(Session session, Settlement ack) {
        boolean held = leasing.ackAndCommit(session, ack.message());
        if (held) {
            afterAcks(session, List.of(ack), Set.of(), Set.of());
        }
        return held;
    }

    /**
     * Writes what follows from acks whose rows have been deleted, and counts them.
     *
     * @param leasedFrom the queues from which all that the acks unblocked was leased along with them
     */
    private List<Optional<Outcome>> afterAcks(
            Session session, List<Settlement> acks, Set<StoredMessage> fenced, Set<String> leasedFrom) {
        for (Settlement ack : acks) {
            if (ack.message().takesTurns() && !leasedFrom.contains(ack.message().queue())) {
                session.wake(ack.message().queue(), session.now());
            }
        }
        followAcks(
                session,
                fenced.isEmpty()
                        ? acks
                        : acks.stream()
                                .filter(it -> !fenced.contains(it.message()))
                                .toList());
        List<Optional<Outcome>> outcomes = acks.stream()
                .map(it -> Optional.of(fenced.contains(it.message()) ? Outcome.LEASE_LOST : Outcome.ACKED))
                .toList();
        count(session, acks, outcomes);
        return outcomes;
    }

    private void followAcks(Session session, List<Settlement> acks) {
        List<Ending> endings = new ArrayList<>();
        List<Long> journals = new ArrayList<>();
        for (Settlement settlement : acks) {
            StoredMessage message = settlement.message();
            if (!settlement.isPlainAck() && settlement.outcome() instanceof DeliveryOutcome.Ack ack) {
                endings.add(new Ending(message, Outcome.ACKED, ack.result(), null));
                if (ack.retention() > 0) {
                    journal.retain(session, settlement, ack, node);
                } else if (ack.journaled()) {
                    journals.add(message.id());
                }
            }
        }
        transitions.announce(session, endings);
        journal.erase(session, journals);
    }

    private void count(Session session, List<Settlement> settlements, List<Optional<Outcome>> outcomes) {
        session.afterCommit(() -> {
            for (int i = 0; i < settlements.size(); i++) {
                String queue = settlements.get(i).message().queue();
                outcomes.get(i).ifPresent(outcome -> counter.handled(queue, outcome));
            }
        });
    }

    private static boolean isAck(Settlement settlement) {
        return settlement.outcome() instanceof DeliveryOutcome.Ack;
    }

    /** An operator's cancel ends a running message, whatever its delivery says, unless that got it done. */
    private static boolean endsCancelled(Settlement settlement, MessageRow row) {
        return row.cancelled() && !isAck(settlement);
    }

    private static List<StoredMessage> messages(List<Settlement> settlements) {
        return settlements.stream().map(Settlement::message).toList();
    }

    /** The changes to some locked messages. */
    private final class Changes {

        private final Session session;
        private final List<Settlement> acks = new ArrayList<>();
        private final List<MessageRow> cancelled = new ArrayList<>();
        private final List<MessageRow> expired = new ArrayList<>();
        private final List<StoredMessage> letters = new ArrayList<>();
        private final List<Ending> deaths = new ArrayList<>();

        Changes(Session session) {
            this.session = session;
        }

        /** Picks the transition for an outcome. */
        Outcome add(Settlement settlement, MessageRow row) {
            DeliveryOutcome outcome = settlement.outcome();
            // Not the row's own mark, which an at-most-once message gets before it is known to reach its handler.
            boolean started = settlement.message().started() || settlement.startedAt() != 0;
            if (outcome instanceof DeliveryOutcome.Ack) {
                acks.add(settlement);
                return Outcome.ACKED;
            } else if (row.cancelled()) {
                DedupKeys.free(session, row.queue(), row.dedupKey(), row.id());
                cancelled.add(row);
                return Outcome.CANCELLED;
            } else if (outcome instanceof DeliveryOutcome.Expire && row.expiresAt() <= session.now()) {
                expired.add(row);
                return Outcome.EXPIRED;
            } else if (outcome instanceof DeliveryOutcome.Retry retry) {
                journal.addAttempt(session, row.id(), settlement.startedAt(), node, retry.failure());
                transitions.retry(session, row, retry.delay(), started);
                return Outcome.RETRIED;
            } else if (outcome instanceof DeliveryOutcome.Defer defer) {
                transitions.defer(session, row, defer, started);
                return Outcome.DEFERRED;
            } else if (outcome instanceof DeliveryOutcome.Suspend wait) {
                transitions.suspend(session, row, wait);
                return Outcome.SUSPENDED;
            } else if (outcome instanceof DeliveryOutcome.Dead dead) {
                journal.addAttempt(session, row.id(), settlement.startedAt(), node, dead.failure());
                deaths.add(transitions.giveUp(session, row, dead));
                letters.add(settlement.message());
                return Outcome.DEAD;
            }
            transitions.release(session, row, started);
            return Outcome.RELEASED;
        }

        void write() {
            // A workflow's end reads its calls, which may be among the messages that have just been changed.
            session.flush();
            if (!acks.isEmpty()) {
                transitions.acknowledge(session, messages(acks));
                followAcks(session, acks);
            }
            transitions.delete(session, cancelled, Outcome.CANCELLED);
            transitions.delete(session, expired, Outcome.EXPIRED);
            transitions.announce(session, deaths);
            deadLetters.notifyOf(session, letters);
        }
    }
}
