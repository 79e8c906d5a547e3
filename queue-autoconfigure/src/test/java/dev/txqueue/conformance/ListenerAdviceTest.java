package dev.txqueue.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Effects;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Seen;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.EnableAspectJAutoProxy;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.core.annotation.Order;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A transactional listener's advice runs in the order that it has on any other bean. */
@OnEveryDatabase(
        beans = {
            ListenerAdviceTest.Outer.class,
            ListenerAdviceTest.Inner.class,
            ListenerAdviceTest.Advised.class,
            ListenerAdviceTest.AdvisedNeighbour.class,
            ListenerAdviceTest.AdvisedPrototype.class,
            ListenerAdviceTest.AdvisedBehindAScope.class
        },
        settings = "txqueue.defaults.retry.max-attempts=1")
class ListenerAdviceTest {

    @Test
    void adviceAheadOfTheTransactionsRunsOutsideIt(Node node) {
        for (String queue : List.of("singleton", "prototype", "scoped")) {
            node.queue(queue).send(queue);
            node.awaitDrained(queue);

            assertThat(node.seen().await(queue, 3))
                    .containsExactly("outer: false", "inner: true", "acked on return: true");
            assertThat(node.effects().of(queue)).containsExactly("written");
        }
    }

    @Test
    void aCheckedExceptionUndoesTheWritesAndReachesTheAdviceAsItIs(Node node) {
        node.queue("checked").send("checked");

        assertThat(node.awaitLetter("checked").lastError()).contains("IOException: no disk");
        assertThat(node.seen().on("checked")).endsWith("threw IOException");
        assertThat(node.effects().of("checked")).isEmpty();
    }

    @Test
    void adviceThatRetriesGetsANewTransactionEachTime(Node node) {
        node.queue("retry").send("retry");
        node.awaitDrained("retry");

        assertThat(node.effects().of("retry")).containsExactly("try 2");
        assertThat(node.stats("retry").dead()).isZero();
    }

    @Test
    void adviceThatSwallowsTheExceptionDoesNotAckWhatRolledBack(Node node) {
        node.queue("swallow").send("swallow");

        assertThat(node.awaitLetter("swallow").lastError()).contains("no disk");
        assertThat(node.effects().of("swallow")).isEmpty();
    }

    @Test
    void adviceThatNeverProceedsAcks(Node node) {
        node.queue("skip").send("skip");
        node.awaitDrained("skip");

        assertThat(node.effects().of("skip")).isEmpty();
        assertThat(node.stats("skip").dead()).isZero();
    }

    @Test
    void adviceThatProceedsAgainAfterTheCommitWritesNothingTwice(Node node) {
        node.queue("twice").send("twice");

        assertThat(node.seen().await("twice", 3)).endsWith("threw IllegalStateException");
        assertThat(node.effects().of("twice")).containsExactly("written");
    }

    @Test
    void aCallOfAnotherListenersMethodIsAnOrdinaryCall(Node node) {
        node.queue("caller").send("caller");

        assertThat(node.awaitLetter("caller").lastError()).contains("after the neighbour");
        assertThat(node.effects().of("neighbour")).isEmpty();
    }

    private static final String LISTENERS = "execution(* *..ListenerAdviceTest.Advised*.on*(..)) && args(queue)";

    @Aspect
    @Order(0)
    @EnableAspectJAutoProxy
    static class Outer {

        @Autowired
        private Seen seen;

        @Autowired
        private ObjectProvider<QueueAdmin> admin;

        @Around(LISTENERS)
        public Object around(ProceedingJoinPoint call, String queue) throws Throwable {
            seen.add(queue, "outer: " + TransactionSynchronizationManager.isActualTransactionActive());
            try {
                if (queue.equals("twice")) {
                    call.proceed();
                }
                if (!queue.equals("skip")) {
                    call.proceed();
                    seen.add(
                            queue,
                            "acked on return: "
                                    + (admin.getObject().stats(queue).running() == 0));
                }
                return null;
            } catch (Exception e) {
                seen.add(queue, "threw " + e.getClass().getSimpleName());
                return switch (queue) {
                    case "retry" -> call.proceed();
                    case "swallow" -> null;
                    default -> throw e;
                };
            }
        }
    }

    @Aspect
    record Inner(Seen seen) {

        @Around(LISTENERS)
        public Object around(ProceedingJoinPoint call, String queue) throws Throwable {
            seen.add(queue, "inner: " + TransactionSynchronizationManager.isActualTransactionActive());
            return call.proceed();
        }
    }

    @Transactional
    static class Advised {

        private final AtomicInteger tries = new AtomicInteger();

        @Autowired
        private Effects effects;

        @Autowired
        private AdvisedNeighbour neighbour;

        @QueueListener("singleton")
        void on(String queue) {
            effects.write(queue, "written");
        }

        @QueueListener("skip")
        void onSkip(String queue) {
            on(queue);
        }

        @QueueListener("twice")
        void onTwice(String queue) {
            on(queue);
        }

        @QueueListener("checked")
        void onChecked(String queue) throws IOException {
            on(queue);
            throw new IOException("no disk");
        }

        @QueueListener("swallow")
        void onSwallow(String queue) throws IOException {
            onChecked(queue);
        }

        @QueueListener("retry")
        void onRetry(String queue) {
            effects.write(queue, "try " + tries.incrementAndGet());
            if (tries.get() == 1) {
                throw new IllegalStateException("not yet");
            }
        }

        @QueueListener("caller")
        void onCaller(String queue) {
            neighbour.on("neighbour");
            throw new IllegalStateException("after the neighbour");
        }
    }

    @Primary
    static class AdvisedNeighbour {

        @Autowired
        private Effects effects;

        @Transactional
        @QueueListener("neighbour")
        void on(String queue) {
            effects.write(queue, "written");
        }
    }

    @Scope("prototype")
    static class AdvisedPrototype extends AdvisedNeighbour {

        @Override
        @QueueListener("prototype")
        void on(String queue) {
            super.on(queue);
        }
    }

    @Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
    static class AdvisedBehindAScope extends AdvisedNeighbour {

        @Override
        @QueueListener("scoped")
        void on(String queue) {
            super.on(queue);
        }
    }
}
