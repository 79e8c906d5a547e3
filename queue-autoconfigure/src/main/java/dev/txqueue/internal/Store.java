package dev.txqueue.internal;

import dev.txqueue.internal.jdbc.PooledSessions;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Statements;
import dev.txqueue.internal.jdbc.Wakeups;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.pool.Connections;
import dev.txqueue.internal.store.DeadLetters;
import dev.txqueue.internal.store.Endings;
import dev.txqueue.internal.store.Journal;
import dev.txqueue.internal.store.RecheckedSending;
import dev.txqueue.internal.store.Replies;
import dev.txqueue.internal.store.Retention;
import dev.txqueue.internal.store.Sending;
import dev.txqueue.internal.store.Subscriptions;
import dev.txqueue.internal.store.admin.Heartbeats;
import dev.txqueue.internal.store.admin.Inspection;
import dev.txqueue.internal.store.admin.Purges;
import dev.txqueue.internal.store.dialect.Dialect;
import dev.txqueue.internal.store.lease.Leases;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Settler;
import dev.txqueue.internal.store.lease.Throttle;
import dev.txqueue.internal.store.schedule.Schedules;
import dev.txqueue.internal.transaction.CallerTransaction;
import java.lang.management.ManagementFactory;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The store's roles, and the sessions to run them in. */
public record Store(
        String node,
        Sessions worker,
        Sessions side,
        CallerTransaction caller,
        Wakeups wakeups,
        Sending sending,
        Leasing leasing,
        Throttle throttle,
        Leases leases,
        Settler settler,
        Endings endings,
        DeadLetters deadLetters,
        Journal journal,
        Replies replies,
        Subscriptions subscriptions,
        Schedules schedules,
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
            @Nullable TestHooks hooks) {
        String node = ManagementFactory.getRuntimeMXBean().getName() + "-"
                + HexFormat.of().toHexDigits(new SecureRandom().nextInt());
        Statements statements = new Statements(dialect, schema, hooks == null ? null : hooks::now);
        Wakeups wakeups = new Wakeups();
        Sessions worker = new PooledSessions(connections.worker(), statements, wakeups, Sessions.DEADLINE);
        Sessions side = new PooledSessions(connections.side(), statements, wakeups, Sessions.DEADLINE);
        dialect.broadcast(worker, side, schema, node).ifPresent(wakeups::connect);
        CallerTransaction caller = new CallerTransaction(connections, statements, wakeups, dialect.defaultIsolation());

        Sending sending = new RecheckedSending(dialect.sending(side), side);
        Leasing leasing = dialect.leasing(node);
        Journal journal = new Journal();
        Endings endings = new Endings(journal);
        Subscriptions subscriptions = new Subscriptions();
        DeadLetters deadLetters = new DeadLetters(sending, subscriptions, endings, policies);
        return new Store(
                node,
                worker,
                hooks == null ? side : hooks.side(side, caller, statements),
                caller,
                wakeups,
                sending,
                leasing,
                new Throttle(leasing),
                new Leases(node, journal),
                new Settler(node, leasing, journal, endings, deadLetters, hooks == null),
                endings,
                deadLetters,
                journal,
                new Replies(),
                subscriptions,
                new Schedules(),
                new Retention(journal),
                new Inspection(journal),
                new Purges(endings, journal),
                new Heartbeats(node));
    }

    @Override
    public void close() {
        wakeups.close();
    }
}
