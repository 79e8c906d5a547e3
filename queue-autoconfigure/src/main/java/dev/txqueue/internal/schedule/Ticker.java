package dev.txqueue.internal.schedule;

import dev.txqueue.JsonPayloadCodec;
import dev.txqueue.SendResult;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.Content;
import dev.txqueue.internal.message.NewMessage;
import dev.txqueue.internal.message.SendOptions;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.store.schedule.Schedules.Schedule;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Sends one schedule's ticks. Its row is locked meanwhile, so each tick is sent once across the cluster, and only by a
 * node that declares the stored expression. The node that started last says which expression that is.
 */
public final class Ticker {

    private static final long CONFIRM_EVERY = Micros.of(Duration.ofMinutes(1));
    /** An expression that no node has confirmed for this long gives way to that of a running node. */
    public static final long LAPSES_AFTER = 3 * CONFIRM_EVERY;

    private static final long WATCH_RIVAL_EVERY = Micros.of(Duration.ofSeconds(5));

    private final Store store;
    private final CronSchedule cron;

    private boolean declared;

    public Ticker(Store store, CronSchedule cron) {
        this.store = store;
        this.cron = cron;
    }

    /** Sends a tick if one is due, however many were missed. Returns the microseconds until it should run again. */
    public long tick(Session session) {
        Schedule stored = store.schedules().lock(session, schedule(upcoming(session), session.now(), 0));
        long now = session.now();
        if (declared && !isOurs(stored) && now - stored.declaredAt() < LAPSES_AFTER) {
            return WATCH_RIVAL_EVERY;
        }
        boolean due = stored.nextAt() <= now;
        long next = due || !isOurs(stored) ? upcoming(session) : stored.nextAt();
        long run = due && !store.schedules().isBusy(session, stored)
                ? send(store, session, cron.queue(), stored.nextAt())
                : stored.messageId();
        store.schedules().save(session, schedule(next, now, run));
        session.afterCommit(() -> declared = true);
        return Math.min(next - now, CONFIRM_EVERY);
    }

    /** Sends a tick out of turn, unless the last one has not ended. Empty if the queue has no schedule. */
    public static Optional<SendResult> tickNow(Store store, Session session, String queue) {
        return store.schedules().lock(session, queue).map(stored -> {
            if (store.schedules().isBusy(session, stored)) {
                return new SendResult(stored.messageId(), true);
            }
            long run = send(store, session, queue, session.now());
            store.schedules()
                    .save(
                            session,
                            new Schedule(
                                    queue,
                                    stored.expression(),
                                    stored.zone(),
                                    stored.nextAt(),
                                    stored.declaredAt(),
                                    run));
            return new SendResult(run, false);
        });
    }

    /** Lets a node with another expression take over without waiting for this one to lapse. */
    void withdraw(Session session) {
        Schedule stored = store.schedules().lock(session, schedule(upcoming(session), 0, 0));
        if (isOurs(stored)) {
            store.schedules().save(session, schedule(stored.nextAt(), 0, stored.messageId()));
        }
    }

    private long upcoming(Session session) {
        return Micros.of(cron.next(Micros.toInstant(session.now())));
    }

    private boolean isOurs(Schedule stored) {
        return stored.expression().equals(cron.expression()) && stored.zone().equals(cron.zone());
    }

    private Schedule schedule(long nextAt, long declaredAt, long messageId) {
        return new Schedule(cron.queue(), cron.expression(), cron.zone(), nextAt, declaredAt, messageId);
    }

    private static long send(Store store, Session session, String queue, long scheduledAt) {
        byte[] time = ('"' + Micros.toInstant(scheduledAt).toString() + '"').getBytes(StandardCharsets.UTF_8);
        Content tick = new Content(CronSchedule.TICK_TYPE, null, null, new Encoded(JsonPayloadCodec.NAME, time));
        return store.sender()
                .send(session, List.of(NewMessage.toQueue(queue, SendOptions.NONE, tick)))
                .get(0)
                .id();
    }
}
