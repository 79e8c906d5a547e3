package dev.txqueue.wiring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.DeadLetterException;
import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Effects;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Seen;
import dev.txqueue.conformance.fixture.Variant;
import dev.txqueue.databases.PostgresServer;
import dev.txqueue.databases.Slow;
import dev.txqueue.databases.TcpProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Transaction managers and connections that the application has set up in its own way. */
@Execution(ExecutionMode.CONCURRENT)
class TransactionManagerTest {

    @AutoClose
    private final Cluster cluster = Variant.POSTGRESQL.cluster();

    @Test
    void aManagerMayBeGivenAFixedListOfListenersAtAnyTime() {
        Node node = cluster.start(cluster.application().beans(FixedListeners.class, Billing.class));
        JdbcTransactionManager manager = node.bean(JdbcTransactionManager.class);

        node.transaction().executeWithoutResult(status -> node.queue("q").send("a"));
        node.awaitDrained("q");
        assertThat(node.seen().on("commits")).hasSize(2);
        manager.setTransactionExecutionListeners(List.of());
        node.transaction().executeWithoutResult(status -> node.queue("q").send("b"));
        node.awaitDrained("q");

        assertThat(node.effects().of("q")).containsExactly("a", "b");
    }

    @Test
    void listenersThatAreReplacedInMidTransactionDoNotTakeTheAckWithThem() {
        Node node = cluster.start(Billing.class);

        node.queue("replace").send("a");
        node.awaitDrained("replace");

        assertThat(node.effects().of("replace")).containsExactly("a");
    }

    @Test
    void aConnectionBoundByHandOutsideATransactionDoesNotStopASend() throws SQLException {
        Node node = cluster.start();
        DataSource dataSource = node.bean(DataSource.class);

        try (Connection connection = dataSource.getConnection()) {
            TransactionSynchronizationManager.bindResource(dataSource, new ConnectionHolder(connection));
            node.queue("q").send("a");
        } finally {
            TransactionSynchronizationManager.unbindResource(dataSource);
        }

        assertThat(node.stats("q").ready()).isOne();
    }

    @Slow
    @Test
    void aRollbackThatIsNeverAnsweredEndsAndKeepsTheListenersException() throws Exception {
        try (TcpProxy proxy = TcpProxy.to(PostgresServer.shared().port());
                Node node = cluster.application()
                        .beans(Billing.class)
                        .settings(proxy.inFrontOf(cluster.database()).properties())
                        .start()) {
            CompletableFuture<Void> lost = proxy.dropReplyTo("ROLLBACK", TcpProxy.Loss.SILENCE);

            node.queue("fail").send("a");

            assertThat(node.awaitLetter("fail").lastError()).contains("the listener's own");
            assertThat(lost).isDone();
            proxy.cutSilencedConnections();
        }
    }

    static class FixedListeners {

        @Bean
        JdbcTransactionManager transactionManager(DataSource dataSource, Seen seen) {
            JdbcTransactionManager manager = new JdbcTransactionManager(dataSource);
            manager.setTransactionExecutionListeners(List.of(new TransactionExecutionListener() {
                @Override
                public void beforeCommit(TransactionExecution transaction) {
                    seen.add("commits", "commit");
                }
            }));
            return manager;
        }
    }

    static class Billing {

        @Autowired
        private Effects effects;

        @Autowired
        private DataSourceTransactionManager manager;

        @Transactional
        @QueueListener("q")
        void bill(String order) {
            effects.write("q", order);
        }

        @Transactional
        @QueueListener("replace")
        void replace(String order) {
            effects.write("replace", order);
            manager.setTransactionExecutionListeners(List.of());
        }

        @Transactional
        @QueueListener("fail")
        void fail(String order) {
            effects.write("fail", order);
            throw new DeadLetterException("the listener's own");
        }
    }
}
