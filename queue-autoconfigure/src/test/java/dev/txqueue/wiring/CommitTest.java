package dev.txqueue.wiring;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.txqueue.DeadLetter;
import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.CommitTrouble;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.databases.TestDatabase;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.interceptor.TransactionAspectSupport;

/** What happens around a commit, under JDBC's and JPA's transaction managers. */
@Execution(ExecutionMode.CONCURRENT)
class CommitTest {

    private static final TestDatabase DATABASE = TestDatabase.create();

    @AutoClose
    private static Node jdbc;

    @AutoClose
    private static Node jpa;

    @BeforeAll
    static void start() {
        Application application = Application.on(DATABASE)
                .beans(Announcer.class)
                .settings("spring.datasource.hikari.auto-commit=false", "txqueue.defaults.retry.max-attempts=1");
        jdbc = application.beans(JdbcListener.class).start();
        DATABASE.jdbc().sql("""
                CREATE FUNCTION unacked() RETURNS bigint RETURN (SELECT count(*) FROM txqueue.message WHERE queue = 'flush');
                CREATE TABLE invoice (
                    id bigint PRIMARY KEY,
                    parent bigint REFERENCES invoice DEFERRABLE INITIALLY DEFERRED,
                    unacked bigint DEFAULT unacked())
                """).update();
        jpa = application
                .autoConfigurations(HibernateJpaAutoConfiguration.class)
                .beans(JpaListener.class, PersistenceManagedTypes.of(Invoice.class.getName()))
                .start();
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdbc", "jpa"})
    void aSendFromATransactionalEventListenerIsDurable(String manager) {
        Node node = manager.equals("jpa") ? jpa : jdbc;

        node.transaction().executeWithoutResult(status -> node.context().publishEvent(new Placed("placed-" + manager)));

        assertThat(node.stats("placed-" + manager).ready()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"jdbc, 1", "jpa, 2"})
    void aCommitThatFailsOnADeferredConstraintIsAFailedAttempt(String queue, long id) {
        jdbc.queue(queue).send(id);

        assertFailedWithNothingWritten(queue, id, "invoice_parent_fkey");
    }

    @Test
    void aJpaTransactionMarkedForRollbackIsAFailedAttempt() {
        jpa.queue("rollback").send(3L);

        assertFailedWithNothingWritten("rollback", 3, "rollback-only");
    }

    @ParameterizedTest
    @CsvSource({
        "timeout, 5, Transaction timed out",
        "refused, 6, no second connection",
        "inner, 7, an inner transaction"
    })
    void aJpaTransactionThatFailsBeforeItsAckGivesBackItsConnection(String queue, long id, String error) {
        jpa.queue(queue).send(id);

        assertFailedWithNothingWritten(queue, id, error);
        awaitAllJpaConnections();
    }

    @Test
    void aJpaTransactionWhoseLastSendComesTooLateGivesBackItsConnection() {
        assertThatThrownBy(() -> jpa.transaction().executeWithoutResult(status -> {
                    CommitTrouble.timeOut(jpa.bean(DataSource.class));
                    CommitTrouble.beforeCommit(() -> jpa.queue("late").send("a"));
                }))
                .hasMessageContaining("Transaction timed out");

        awaitAllJpaConnections();
    }

    @Test
    void entitiesAreNotFlushedAndCommittedAfterASendWhoseFailureWasCaught() {
        EntityManager entities =
                SharedEntityManagerCreator.createSharedEntityManager(jpa.bean(EntityManagerFactory.class));

        assertThatThrownBy(() -> jpa.transaction().executeWithoutResult(status -> {
                    entities.persist(Invoice.of(8, 8));
                    CommitTrouble.timeOut(jpa.bean(DataSource.class));
                    CommitTrouble.beforeCommit(
                            () -> assertThatThrownBy(() -> jpa.queue("caught").send("a"))
                                    .hasMessageContaining("timed out"));
                }))
                .isInstanceOf(UnexpectedRollbackException.class);

        assertThat(unackedAtTheInsertOf(8)).isEmpty();
        awaitAllJpaConnections();
    }

    /** Behind the ack, the writes would run under its deadline and keep the message's row locked. */
    @Test
    void jpaWritesAreFlushedBeforeTheAck() {
        jpa.queue("flush").send(4L);

        jpa.awaitDrained("flush");

        assertThat(unackedAtTheInsertOf(4)).containsExactly(1L);
    }

    private static void assertFailedWithNothingWritten(String queue, long id, String error) {
        DeadLetter letter = jdbc.awaitLetter(queue);
        assertThat(letter.attempts()).isOne();
        assertThat(letter.errors().get(0).error()).contains(error);
        assertThat(unackedAtTheInsertOf(id)).isEmpty();
        assertThat(jdbc.stats("receipts").ready()).isZero();
    }

    private static void awaitAllJpaConnections() {
        await().until(() ->
                jpa.bean(HikariDataSource.class).getHikariPoolMXBean().getActiveConnections() == 0);
    }

    private static List<Long> unackedAtTheInsertOf(long invoice) {
        return DATABASE.jdbc()
                .sql("SELECT unacked FROM invoice WHERE id = ?")
                .param(invoice)
                .query(Long.class)
                .list();
    }

    record Placed(String queue) {}

    record Announcer(Outbox outbox) {

        @TransactionalEventListener
        void announce(Placed event) {
            outbox.send(event.queue(), "a");
        }
    }

    @Entity(name = "invoice")
    static class Invoice {

        @Id
        long id;

        long parent;

        static Invoice of(long id, long parent) {
            Invoice invoice = new Invoice();
            invoice.id = id;
            invoice.parent = parent;
            return invoice;
        }
    }

    static class JdbcListener {

        @Autowired
        private DataSource dataSource;

        @Autowired
        private Outbox outbox;

        @Transactional
        @QueueListener("jdbc")
        void orphan(long id) {
            JdbcClient.create(dataSource)
                    .sql("INSERT INTO invoice VALUES (?, 0)")
                    .param(id)
                    .update();
            outbox.send("receipts", id);
        }
    }

    static class JpaListener {

        @PersistenceContext
        private EntityManager entities;

        @Autowired
        private DataSource dataSource;

        @Autowired
        private Outbox outbox;

        @Transactional
        @QueueListener("jpa")
        void orphan(long id) {
            entities.persist(Invoice.of(id, 0));
            outbox.send("receipts", id);
        }

        @Transactional
        @QueueListener("rollback")
        void rollBack(long id) {
            entities.persist(Invoice.of(id, id));
            outbox.send("receipts", id);
            TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
        }

        @Transactional(timeout = 3600)
        @QueueListener("timeout")
        void letTheHourPass(long id) {
            entities.persist(Invoice.of(id, id));
            CommitTrouble.timeOut(dataSource);
        }

        @Transactional
        @QueueListener("refused")
        void refuse(long id) {
            entities.persist(Invoice.of(id, id));
            entities.flush();
            CommitTrouble.throwBeforeCommit(new CannotCreateTransactionException("no second connection"));
        }

        @Transactional
        @QueueListener("inner")
        void rollBackAnInnerOne(long id) {
            entities.persist(Invoice.of(id, id));
            entities.flush();
            CommitTrouble.throwBeforeCommit(new UnexpectedRollbackException("an inner transaction rolled back"));
        }

        @Transactional
        @QueueListener("flush")
        void persist(long id) {
            entities.persist(Invoice.of(id, id));
        }
    }
}
