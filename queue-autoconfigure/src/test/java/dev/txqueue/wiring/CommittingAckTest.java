package dev.txqueue.wiring;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Effects;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Variant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionUsageException;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** An ack that takes the COMMIT along must not commit anything that the transaction manager would not have. */
class CommittingAckTest {

    @AutoClose
    private final Cluster cluster = Variant.POSTGRESQL.cluster();

    @Test
    void itFollowsTheLastCallbackAndTheCallbacksAfterItStillRun() {
        Node node = start();

        node.queue("q").send("a");

        await().until(() -> node.handled("q", "acked") == 1);
        assertThat(node.effects().of("q")).containsExactly("a", "unacked before completion: 1");
        assertThat(cluster.longs("SELECT DISTINCT xmin::text::bigint FROM effect"))
                .hasSize(1);
        assertThat(node.bean(Listener.class).completion())
                .isCompletedWithValue(TransactionSynchronization.STATUS_COMMITTED);
    }

    @Test
    void aLostLeaseStopsTheCommit() {
        Runnable takeOver = () -> cluster.update("UPDATE ${t}message SET lease_token = lease_token + 1");
        Node node = start();
        node.bean(Listener.class).beforeReturning(takeOver);

        node.queue("q").send("a");

        await().until(() -> node.handled("q", "lease_lost") == 1);
        assertThat(node.effects().of("q")).isEmpty();
        assertThat(cluster.rows("message")).isOne();
        assertThat(node.bean(Listener.class).completion())
                .isCompletedWithValue(TransactionSynchronization.STATUS_ROLLED_BACK);
    }

    static List<RuntimeException> refusals() {
        return List.of(new TransactionUsageException("refused"), new UnexpectedRollbackException("refused"));
    }

    @ParameterizedTest
    @MethodSource("refusals")
    void anotherListenerOfTheManagerCanStillRefuseTheCommit(RuntimeException refusal) {
        Node node = start();
        node.bean(JdbcTransactionManager.class).addListener(new TransactionExecutionListener() {
            @Override
            public void beforeCommit(TransactionExecution transaction) {
                if (transaction.isNewTransaction()) {
                    throw refusal;
                }
            }
        });

        assertRefused(node);
    }

    @Test
    void aSubclassOfTheManagerCanStillRefuseTheCommit() {
        assertRefused(start(RefusingManager.class));
    }

    private Node start(Object... beans) {
        return cluster.start(cluster.application()
                .beans(Listener.class)
                .beans(beans)
                .settings("txqueue.defaults.retry.max-attempts=1"));
    }

    private static void assertRefused(Node node) {
        node.queue("q").send("a");

        assertThat(node.awaitLetter("q").lastError()).contains("refused");
        assertThat(node.effects().of("q")).isEmpty();
    }

    static class RefusingManager extends JdbcTransactionManager {

        private static final long serialVersionUID = 1L;

        RefusingManager(DataSource dataSource) {
            super(dataSource);
        }

        @Override
        protected void doCommit(DefaultTransactionStatus status) {
            throw new IllegalStateException("refused");
        }
    }

    static class Listener {

        private final CompletableFuture<Integer> completion = new CompletableFuture<>();
        private final Effects effects;
        private final JdbcClient jdbc;
        private volatile Runnable beforeReturning = () -> {};

        Listener(Effects effects, DataSource dataSource) {
            this.effects = effects;
            this.jdbc = JdbcClient.create(dataSource);
        }

        @QueueListener("q")
        @Transactional
        public void on(String payload) {
            effects.write("q", payload);
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void beforeCompletion() {
                    Object unacked = jdbc.sql("SELECT count(*) FROM txqueue.message")
                            .query()
                            .singleValue();
                    effects.write("q", "unacked before completion: " + unacked);
                }

                @Override
                public void afterCompletion(int status) {
                    completion.complete(status);
                }
            });
            beforeReturning.run();
        }

        public void beforeReturning(Runnable action) {
            beforeReturning = action;
        }

        public CompletableFuture<Integer> completion() {
            return completion;
        }
    }
}
