package dev.txqueue.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.CommitTrouble;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionTemplate;

/** A caller that catches the failure of its send must not commit its writes without the message. */
@OnEveryDatabase
class CaughtSendFailureTest {

    @Test
    void itsTransactionRollsBackUnlessTheSendWasUndoneOrNeverBegan(Cluster cluster) {
        Faulty dataSource = new Faulty(cluster.database().dataSource());
        Node node = cluster.start(cluster.application().beans(dataSource));
        Runnable caught = () -> dataSource.failing(() -> node.queue("q").send("a"));
        TransactionTemplate notABean = new TransactionTemplate(new JdbcTransactionManager(dataSource));

        for (TransactionTemplate transaction : List.of(node.transaction(), notABean)) {
            for (Runnable send : List.<Runnable>of(caught, () -> CommitTrouble.beforeCommit(caught))) {
                assertThatThrownBy(() -> transaction.executeWithoutResult(status -> {
                            node.effects().write("q", "without its message");
                            send.run();
                        }))
                        .isInstanceOf(UnexpectedRollbackException.class);
            }
        }
        node.transaction().executeWithoutResult(status -> {
            Object savepoint = status.createSavepoint();
            caught.run();
            status.rollbackToSavepoint(savepoint);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> node.queue("q").orderingKey("").send("a"));
            node.effects().write("q", "kept");
            node.queue("q").send("b");
        });

        assertThat(node.effects().of("q")).containsExactly("kept");
        assertThat(node.stats("q").ready()).isOne();
    }

    /** Fails the insert as a lock timeout does on MySQL, which leaves the transaction usable. */
    static final class Faulty extends DelegatingDataSource {

        private volatile Thread failsOn;

        Faulty(DataSource target) {
            super(target);
        }

        void failing(Runnable send) {
            failsOn = Thread.currentThread();
            assertThatThrownBy(send::run).hasRootCauseMessage("no luck");
            failsOn = null;
        }

        @Override
        public Connection getConnection() throws SQLException {
            Connection target = super.getConnection();
            return (Connection) Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                        if (Thread.currentThread().equals(failsOn)
                                && method.getName().startsWith("prepare")
                                && !arguments[0].toString().contains("origin")) {
                            throw new SQLException("no luck");
                        }
                        try {
                            return method.getName().equals("equals")
                                    ? proxy == arguments[0]
                                    : method.invoke(target, arguments);
                        } catch (InvocationTargetException e) {
                            throw e.getCause();
                        }
                    });
        }
    }
}
