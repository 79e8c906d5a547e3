package dev.txqueue.internal.receive;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txqueue.AtMostOnce;
import dev.txqueue.Lease;
import dev.txqueue.QueueReceiver;
import dev.txqueue.SendResult;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Variant;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.store.lease.Throttle;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.dao.DataAccessResourceFailureException;

/** A receiver that gives up while a lease is being taken for it. */
class DepartedReceiverTest {

    private static final Duration HOUR = Duration.ofHours(1);

    @AutoClose
    private final Cluster cluster = Variant.H2.cluster();

    /** Without a sweeper, which would end an outage before a test has seen it. */
    private final Node node = cluster.start(cluster.application().settings("txqueue.worker.enabled=false"));

    private final Store store = node.bean(Store.class);
    private final QueueReceiver receiver = node.bean(QueueReceiver.class);

    @AtMostOnce
    record Charge(int cents) {}

    @Test
    void whatWasLeasedForACancelledPollGoesBackUnstarted() {
        CompletableFuture<CompletableFuture<?>> poll = new CompletableFuture<>();
        QueueReceiver losingItsClient = ProxyFactory.getProxy(QueueReceiver.class, (MethodInterceptor) call -> {
            List<Lease> received = receiver.receive("q", 3, HOUR);
            poll.join().cancel(false);
            return received;
        });
        LongPolls polls =
                new LongPolls(losingItsClient, store.side(), store.leasing(), store.leases(), store.wakeups(), HOUR);
        node.queue("q").sendAll(List.of(new Charge(5), new Charge(6), new Charge(7)));

        poll.complete(polls.await("q", 3, HOUR, HOUR));
        await().until(() -> poll.join().isCancelled());
        polls.stop();

        assertThat(await().until(() -> receiver.receive("q", 3, HOUR), leases -> !leases.isEmpty()))
                .map(Lease::attempt)
                .containsExactly(1, 1, 1);
    }

    @Test
    void anInterruptFailsOnlyItsOwnReceiverOfThoseThatShareALease() {
        CompletableFuture<Boolean> gate = new CompletableFuture<>();
        QueueReader reader = reader(asOnVirtualThreads(gate));
        Function<Boolean, FutureTask<QueueReader.Share>> lineUp = interrupted -> {
            var task = new FutureTask<>(() -> reader.lease(new QueueReader.Want(1, QueueReader.MAX_BYTES)));
            Thread thread = new Thread(task);
            thread.start();
            await().until(() -> thread.getState() == Thread.State.WAITING);
            if (interrupted) {
                thread.interrupt();
            }
            return task;
        };
        lineUp.apply(false);
        var leader = lineUp.apply(true);
        var other = lineUp.apply(false);

        gate.complete(true);

        assertThat(leader)
                .failsWithin(PATIENCE)
                .withThrowableThat()
                .withCauseInstanceOf(DataAccessResourceFailureException.class);
        assertThat(other).succeedsWithin(PATIENCE).matches(share -> share.nextBytes() > 0, "is told to look again");
    }

    @Test
    void aLeaseWhoseAnswerWasLostGoesBackAtTheNextLook() {
        List<Long> sent = node.queue("q").sendAll(List.of("one", "two")).stream()
                .map(SendResult::id)
                .toList();
        QueueReader reader = reader(losingTheFirstLeasesAnswer(new AtomicBoolean(true)));
        QueueReader.Want both = new QueueReader.Want(2, QueueReader.MAX_BYTES);

        assertThatThrownBy(() -> reader.lease(both)).hasMessage("Connection reset");

        assertThat(reader.lease(both).messages())
                .noneMatch(StoredMessage::isSuspect)
                .map(StoredMessage::id)
                .isEqualTo(sent);
    }

    @Test
    void aFailureToGiveItBackCountsAsAnOutage() {
        AtomicBoolean reachable = new AtomicBoolean(true);
        QueueReader reader = reader(losingTheFirstLeasesAnswer(reachable));
        QueueReader.Want one = new QueueReader.Want(1, QueueReader.MAX_BYTES);
        assertThatThrownBy(() -> reader.lease(one)).hasMessage("Connection reset");

        reachable.set(false);
        assertThatThrownBy(() -> reader.lease(one)).hasMessage("Connection refused");

        assertThat(store.leases().grace().isAway()).isTrue();
    }

    @Test
    void aMessageThatWasLockedGoesBackAtALaterLook() throws SQLException {
        long id = node.queue("q").send("one").id();
        QueueReader reader = reader(losingTheFirstLeasesAnswer(new AtomicBoolean(true)));
        QueueReader.Want one = new QueueReader.Want(1, QueueReader.MAX_BYTES);
        assertThatThrownBy(() -> reader.lease(one)).hasMessage("Connection reset");

        assertThat(cluster.whileLocked(id, () -> reader.lease(one)).messages()).isEmpty();

        assertThat(reader.lease(one).messages()).map(StoredMessage::id).containsExactly(id);
    }

    private Sessions losingTheFirstLeasesAnswer(AtomicBoolean reachable) {
        AtomicBoolean first = new AtomicBoolean(true);
        ProxyFactory sessions = new ProxyFactory(store.side());
        sessions.addAdvice((MethodInterceptor) call -> {
            if (!reachable.get()) {
                throw new DataAccessResourceFailureException("Connection refused");
            }
            Object answer = call.proceed();
            if (answer instanceof Throttle.Result && first.getAndSet(false)) {
                throw new DataAccessResourceFailureException("Connection reset");
            }
            return answer;
        });
        return (Sessions) sessions.getProxy();
    }

    private QueueReader reader(Sessions sessions) {
        return new QueueReader(
                new QueueReader.Terms("q", Micros.of(HOUR)),
                sessions,
                store.leases(),
                store.throttle(),
                node.bean(QueuePolicies.class));
    }

    /** There an interrupt closes the connection. Every call first waits for the gate. */
    private Sessions asOnVirtualThreads(CompletableFuture<Boolean> gate) {
        ProxyFactory sessions = new ProxyFactory(store.side());
        sessions.addAdvice((MethodInterceptor) call -> {
            gate.join();
            if (Thread.currentThread().isInterrupted()) {
                throw new DataAccessResourceFailureException("Closed by interrupt");
            }
            return call.proceed();
        });
        return (Sessions) sessions.getProxy();
    }
}
