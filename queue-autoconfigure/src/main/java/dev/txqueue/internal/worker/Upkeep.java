package dev.txqueue.internal.worker;

import dev.txqueue.Subscription;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.loop.Quota;
import dev.txqueue.internal.store.Retention;
import dev.txqueue.internal.store.Subscriptions;
import dev.txqueue.internal.store.lease.GroupLimits;
import dev.txqueue.internal.store.lease.StrayNudges;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The chores that are in no hurry. */
final class Upkeep {

    private static final Logger log = LoggerFactory.getLogger(Upkeep.class);
    private static final long INTERVAL = TimeUnit.SECONDS.toNanos(10);
    private static final long BETWEEN_BATCHES = TimeUnit.MILLISECONDS.toNanos(10);

    final Loop loop = new Loop("upkeep", this::run);

    private final Sessions sessions;
    private final Subscriptions subscriptions;
    private final Retention retention;
    private final GroupLimits groupLimits;
    private final StrayNudges strayNudges;
    private final List<Subscriptions.Declared> served;
    private final Quota heartbeats = new Quota(1, Duration.ofMinutes(10));
    private final Quota looksForStrays = new Quota(1, Duration.ofSeconds(5));
    private final Set<Subscription> reported = new HashSet<>();
    private boolean behind;

    Upkeep(
            Sessions sessions,
            Subscriptions subscriptions,
            Retention retention,
            GroupLimits groupLimits,
            StrayNudges strayNudges,
            List<Subscriptions.Declared> served) {
        this.sessions = sessions;
        this.subscriptions = subscriptions;
        this.retention = retention;
        this.groupLimits = groupLimits;
        this.strayNudges = strayNudges;
        this.served = served;
    }

    private long run() {
        if (heartbeats.take()) {
            sessions.change(session -> subscriptions.serve(session, served));
            sessions.call(subscriptions::list).forEach(this::reportIfAbandoned);
            sessions.change(groupLimits::recheckSlowGroups);
        }
        if (looksForStrays.take()) {
            strayNudges.answerSome(sessions);
        }
        behind = (behind || sessions.call(retention::isDue)) && sessions.transact(retention::trim);
        return behind ? BETWEEN_BATCHES : INTERVAL;
    }

    private void reportIfAbandoned(Subscription subscription) {
        if (subscription.abandoned() && reported.add(subscription)) {
            log.warn(
                    "No node has served the subscription of {} to {} since {}, and it still collects messages."
                            + " Start its listener, or remove it with QueueAdmin.unsubscribe.",
                    subscription.queue(),
                    subscription.topic(),
                    subscription.servedAt());
        }
    }
}
