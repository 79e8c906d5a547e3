package dev.txqueue.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txqueue.Delivery;
import dev.txqueue.DeliveryInterceptor;
import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.CommitTrouble;
import dev.txqueue.conformance.fixture.Effects;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.Transactional;

/** Spring does not roll back after a TransactionException on the way to the commit, and its clean-up then commits. */
@OnEveryDatabase
class FailedCommitTest {

    @Test
    void aListenersWritesDoNotCommitWithoutItsAck(Cluster cluster) {
        Node node = cluster.start(Listener.class, "retry.max-attempts=1");

        assertNothingCommits(node, "timed-out", "Transaction timed out");
        assertNothingCommits(node, "refused", "no second connection");
        assertNothingCommits(node, "rolled-back", "an inner transaction rolled back");
        assertNothingCommits(node, "marked-late", "rollback-only");
    }

    @Test
    void aMessageIsNotAckedWhenAnInterceptorRollsBackTheListenersWrites(Cluster cluster) {
        Node node = startWith(cluster, RollingBack.class);

        assertNothingCommits(node, "plain", "DeliveryInterceptor");
    }

    @Test
    void norWhenItRollsThemBackToASavepoint(Cluster cluster) {
        Node node = startWith(cluster, ReturningToASavepoint.class);

        assertNothingCommits(node, "plain", "savepoint");
    }

    @Test
    void writesAlsoRollBackUnderAManagerThatOnlyWrapsSprings(Cluster cluster) {
        Node node = startWith(cluster, WrappingManager.class);

        assertNothingCommits(node, "refused", "no second connection");
    }

    @Test
    void aSendersWritesDoNotCommitWithoutAMessageThatCameTooLate(Cluster cluster) {
        Node node = cluster.start(Listener.class);

        assertThatThrownBy(() -> node.transaction().executeWithoutResult(status -> {
                    node.effects().write("late", "a");
                    CommitTrouble.timeOut(node.bean(DataSource.class));
                    CommitTrouble.beforeCommit(() -> node.queue("late").send("a"));
                }))
                .hasMessageContaining("Transaction timed out");

        assertThat(node.effects().of("late")).isEmpty();
        assertThat(node.stats("late").ready()).isZero();
    }

    private static Node startWith(Cluster cluster, Class<?> bean) {
        return cluster.start(
                cluster.application().beans(Listener.class, bean).settings("txqueue.defaults.retry.max-attempts=1"));
    }

    private static void assertNothingCommits(Node node, String queue, String error) {
        node.queue(queue).send("a");

        assertThat(node.awaitLetter(queue).lastError()).contains(error);
        assertThat(node.effects().of(queue)).isEmpty();
    }

    record RollingBack(PlatformTransactionManager manager) implements DeliveryInterceptor {

        @Override
        public void around(Delivery delivery, Invocation invocation) throws Throwable {
            TransactionStatus status = manager.getTransaction(null);
            try {
                invocation.proceed();
            } finally {
                manager.rollback(status);
            }
        }
    }

    record ReturningToASavepoint(PlatformTransactionManager manager) implements DeliveryInterceptor {

        @Override
        public void around(Delivery delivery, Invocation invocation) throws Throwable {
            TransactionStatus status = manager.getTransaction(null);
            Object savepoint = status.createSavepoint();
            try {
                invocation.proceed();
            } finally {
                status.rollbackToSavepoint(savepoint);
                manager.commit(status);
            }
        }
    }

    public static class WrappingManager implements PlatformTransactionManager {

        private final JdbcTransactionManager inner;

        WrappingManager(DataSource dataSource) {
            this.inner = new JdbcTransactionManager(dataSource);
        }

        public DataSource getDataSource() {
            return inner.getDataSource();
        }

        @Override
        public TransactionStatus getTransaction(TransactionDefinition definition) {
            return inner.getTransaction(definition);
        }

        @Override
        public void commit(TransactionStatus status) {
            inner.commit(status);
        }

        @Override
        public void rollback(TransactionStatus status) {
            inner.rollback(status);
        }
    }

    static class Listener {

        private final Effects effects;
        private final DataSource dataSource;

        Listener(Effects effects, DataSource dataSource) {
            this.effects = effects;
            this.dataSource = dataSource;
        }

        @QueueListener("plain")
        @Transactional
        public void write(String payload) {
            effects.write("plain", payload);
        }

        @QueueListener("marked-late")
        @Transactional
        public void markLate(String payload) {
            effects.write("marked-late", payload);
            CommitTrouble.beforeCommit(() -> CommitTrouble.markRollbackOnly(dataSource));
        }

        @QueueListener("timed-out")
        @Transactional(timeout = 3600)
        public void letTheHourPass(String payload) {
            effects.write("timed-out", payload);
            CommitTrouble.timeOut(dataSource);
        }

        @QueueListener("refused")
        @Transactional
        public void refuse(String payload) {
            effects.write("refused", payload);
            CommitTrouble.throwBeforeCommit(new CannotCreateTransactionException("no second connection"));
        }

        @QueueListener("rolled-back")
        @Transactional
        public void rollBack(String payload) {
            effects.write("rolled-back", payload);
            CommitTrouble.throwBeforeCommit(new UnexpectedRollbackException("an inner transaction rolled back"));
        }
    }
}
