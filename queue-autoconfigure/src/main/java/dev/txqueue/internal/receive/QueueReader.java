package dev.txqueue.internal.receive;

import dev.txqueue.internal.jdbc.GroupCommit;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.store.lease.Leases;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Throttle;
import dev.txqueue.internal.worker.Cursor;
import dev.txqueue.internal.worker.Prefetch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/**
 * Leases from one queue for this node's receivers. Those that ask at the same time share one lease statement. Apart, each
 * would scan past the others' rows, and lock some that the others are about to settle.
 */
final class QueueReader {

    static final long MAX_BYTES = 16 << 20;

    /** A read from the head crosses dead rows, so a backlog gets one part in this many of the time for it. */
    private static final int HEAD_SHARE = 10;

    /** Receivers share a reader if they agree on these. */
    record Terms(String queue, long duration) {}

    record Want(int max, long maxBytes) {}

    /**
     * One receiver's messages, each under a lease of its own.
     *
     * @param nextBytes the bytes to allow another look, or zero if that could not find what this one did not
     */
    record Share(List<StoredMessage> messages, long leasedAt, long nextBytes) {}

    /** The tokens of a request that failed. The database may have granted it, or may do so until {@code mayCommitUntil}. */
    private record Unanswered(List<Long> tokens, long mayCommitUntil) {}

    private final String queue;
    private final long duration;
    private final Sessions sessions;
    private final Sessions watched;
    private final Leases leases;
    private final Throttle throttle;
    private final QueuePolicies policies;
    private final GroupCommit<Want, Supplier<Share>> together = new GroupCommit<>(group -> leaseOrFail(group.get()));

    private final List<Unanswered> unanswered = new ArrayList<>();

    /** Where the last lease stopped in a backlog. */
    private @Nullable Cursor bookmark;

    private long trustedUntil;

    QueueReader(Terms terms, Sessions sessions, Leases leases, Throttle throttle, QueuePolicies policies) {
        queue = terms.queue();
        duration = terms.duration();
        this.sessions = sessions;
        watched = leases.grace().watching(sessions);
        this.leases = leases;
        this.throttle = throttle;
        this.policies = policies;
    }

    Share lease(Want want) {
        return together.share(want, 0).map(Supplier::get).orElseGet(() -> new Share(List.of(), 0, want.maxBytes()));
    }

    /**
     * A failure goes to each receiver: trying again alone could take a second lease after an answer was lost. But an
     * interrupt, which closes a virtual thread's connection, is meant for one of them, so the others look again.
     */
    private List<Supplier<Share>> leaseOrFail(List<Want> wants) {
        try {
            return leaseFor(wants).stream()
                    .<Supplier<Share>>map(share -> () -> share)
                    .toList();
        } catch (DataAccessException e) {
            Thread interrupted = Thread.currentThread().isInterrupted() ? Thread.currentThread() : null;
            return Collections.nCopies(wants.size(), () -> {
                if (interrupted == null || interrupted.equals(Thread.currentThread())) {
                    throw e;
                }
                return new Share(List.of(), 0, MAX_BYTES);
            });
        }
    }

    private List<Share> leaseFor(List<Want> wants) {
        unanswered.removeIf(this::handBack);
        long start = System.nanoTime();
        Cursor saved = start - trustedUntil > 0 ? null : bookmark;
        bookmark = null;
        if (saved == null) {
            watched.transact(session -> leases.reclaimExpired(session, queue));
        }
        Cursor cursor = saved == null ? new Cursor(Position.HEAD) : saved;
        Throttle.Result result = ask(request(wants, cursor));
        Leasing.Grant grant = result.grant();
        if (!grant.messages().isEmpty() && grant.isFull()) {
            cursor.advance(grant, result.now());
            bookmark = cursor;
            long end = System.nanoTime();
            trustedUntil = saved == null ? end + HEAD_SHARE * (end - start) : trustedUntil;
        }
        boolean mayFindMore =
                saved != null || !grant.messages().isEmpty() || grant.hasMoreNudges() || grant.leftSize() > 0;
        long nextBytes = mayFindMore ? Math.max(MAX_BYTES, grant.leftSize()) : 0;
        Iterator<StoredMessage> messages = grant.messages().iterator();
        List<Share> shares = new ArrayList<>();
        for (Want want : wants) {
            List<StoredMessage> own = new ArrayList<>();
            while (own.size() < want.max() && messages.hasNext()) {
                own.add(messages.next());
            }
            shares.add(new Share(own, result.now(), nextBytes));
        }
        return shares;
    }

    private Throttle.Result ask(Leasing.Request request) {
        Function<Session, Throttle.Result> lease = session -> throttle.lease(session, request);
        try {
            return request.policy().isThrottled() ? sessions.transact(lease) : sessions.call(lease);
        } catch (DataAccessException e) {
            List<Long> tokens = LongStream.range(request.token(), request.token() + request.max())
                    .boxed()
                    .toList();
            unanswered.add(new Unanswered(tokens, System.nanoTime() + Sessions.DEADLINE.toNanos()));
            throw e;
        }
    }

    /** Returns whether that request is done with. */
    private boolean handBack(Unanswered request) {
        boolean isOver = System.nanoTime() - request.mayCommitUntil() > 0;
        return watched.transact(session -> leases.handBack(session, request.tokens())) || isOver;
    }

    private Leasing.Request request(List<Want> wants, Cursor cursor) {
        int max =
                Math.min(Prefetch.MAX_LEASE, wants.stream().mapToInt(Want::max).sum());
        long maxBytes = wants.stream().mapToLong(Want::maxBytes).max().orElseThrow();
        return new Leasing.Request(
                queue,
                leases.newTokens(max),
                policies.of(queue),
                duration,
                max,
                maxBytes,
                cursor.take(),
                true,
                true,
                0);
    }
}
