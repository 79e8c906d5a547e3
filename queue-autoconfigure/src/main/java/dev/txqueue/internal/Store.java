package dev.txqueue.internal;

import dev.txqueue.internal.jdbc.PooledSessions;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Statements;
import dev.txqueue.internal.jdbc.Wakeups;
import dev.txqueue.internal.message.MessageCounter;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.pool.Connections;
import dev.txqueue.internal.store.Cancellations;
import dev.txqueue.internal.store.DeadLetters;
import dev.txqueue.internal.store.Journal;
import dev.txqueue.internal.store.Replies;
import dev.txqueue.internal.store.Retention;
import dev.txqueue.internal.store.Sender;
import dev.txqueue.internal.store.Sending;
import dev.txqueue.internal.store.Subscriptions;
import dev.txqueue.internal.store.Transitions;
import dev.txqueue.internal.store.admin.Heartbeats;
import dev.txqueue.internal.store.admin.Inspection;
import dev.txqueue.internal.store.admin.Purges;
import dev.txqueue.internal.store.dialect.Dialect;
import dev.txqueue.internal.store.journal.HandlerJournal;
import dev.txqueue.internal.store.lease.Debouncer;
import dev.txqueue.internal.store.lease.GroupLimits;
import dev.txqueue.internal.store.lease.Leases;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Settler;
import dev.txqueue.internal.store.lease.Throttle;
import dev.txqueue.internal.store.lease.Unblocker;
import dev.txqueue.internal.store.schedule.ScheduleNotes;
import dev.txqueue.internal.store.workflow.Appending;
import dev.txqueue.internal.store.workflow.Calls;
import dev.txqueue.internal.store.workflow.Resumer;
import dev.txqueue.internal.store.workflow.Signals;
import dev.txqueue.internal.transaction.CallerTransaction;
import java.lang.management.ManagementFactory;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The store's parts, put together. The wiring hands each class those that it uses. */
public record Store(
        String node,
        Sessions worker,
        Sessions side,
        CallerTransaction caller,
        Wakeups wakeups,
        Sending sending,
        Sender sender,
        Leasing leasing,
        Unblocker unblocker,
        GroupLimits groupLimits,
        Throttle throttle,
        Leases leases,
        Settler settler,
        Transitions transitions,
        Cancellations cancellations,
        DeadLetters deadLetters,
        Journal journal,
        HandlerJournal handlerJournal,
        Appending appending,
        Signals signals,
        Subscriptions subscriptions,

        Retention retention,
        Inspection inspection,
        Purges purges,
        Heartbeats heartbeats)
        implements AutoCloseable {

    public static Store open(
            Dialect dialect,
            String schema,
            Connections connections,
            QueuePolicies policies,
            MessageCounter counter,
            @Nullable TestHooks hooks) {
        String node = ManagementFactory.getRuntimeMXBean().getName() + "-"
                + HexFormat.of().toHexDigits(new SecureRandom().nextInt());
        Statements statements = new Statements(dialect, schema, hooks == null ? null : hooks::now);
        Wakeups wakeups = new Wakeups();
        Sessions worker = new PooledSessions(connections.worker(), statements, wakeups, Sessions.DEADLINE);
        Sessions side = new PooledSessions(connections.side(), statements, wakeups, Sessions.DEADLINE);
        dialect.broadcast(worker, side, schema, node).ifPresent(wakeups::connect);
        CallerTransaction caller = new CallerTransaction(connections, statements, wakeups, dialect.defaultIsolation());

        Sending sending = dialect.sending(side);
        Subscriptions subscriptions = new Subscriptions();
        Predicate<Session> hasFixedSnapshot = session -> session.isCallers() && caller.hasFixedSnapshot();
        Sender sender = new Sender(sending, subscriptions, side, hasFixedSnapshot, policies, counter);
        Journal journal = new Journal();
        Retention retention = new Retention(journal);
        Transitions transitions = new Transitions(journal);
        transitions.addListener(new Replies());
        transitions.addListener(ScheduleNotes::ended);
        Cancellations cancellations = new Cancellations(sending, transitions, counter);
        Calls calls = new Calls(cancellations, hasFixedSnapshot);
        transitions.addListener(calls);
        Signals signals = new Signals(sending, side, journal, hasFixedSnapshot);
        transitions.addListener(signals);
        DeadLetters deadLetters = new DeadLetters(sender, transitions);
        GroupLimits groupLimits = new GroupLimits(dialect.unblocking(), transitions);
        Unblocker unblocker = new Unblocker(
                dialect.unblocking(),
                transitions,
                groupLimits,
                new Debouncer(transitions, cancellations),
                new Resumer(transitions, calls));
        Leasing leasing = dialect.leasing(node, unblocker);
        Sessions hookedSide = hooks == null ? side : hooks.side(side, caller, statements);
        return new Store(
                node,
                worker,
                hookedSide,
                caller,
                wakeups,
                sending,
                sender,
                leasing,
                unblocker,
                groupLimits,
                new Throttle(leasing, groupLimits),
                new Leases(journal, transitions),
                new Settler(node, leasing, transitions, journal, deadLetters, counter, hooks == null),
                transitions,
                cancellations,
                deadLetters,
                journal,
                new HandlerJournal(hookedSide, dialect.journalWriting()),
                dialect.appending(),
                signals,
                subscriptions,
                retention,
                new Inspection(journal, dialect.inspectsManyQueues()),
                new Purges(cancellations, deadLetters, transitions, journal, retention),
                new Heartbeats(node));
    }

    @Override
    public void close() {
        wakeups.close();
    }
}
