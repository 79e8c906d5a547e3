package dev.txqueue.wiring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.txqueue.Destination;
import dev.txqueue.Limits;
import dev.txqueue.Outbox;
import dev.txqueue.SendResult;
import dev.txqueue.databases.TestDatabase;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class AtomicSendTest {

    private static final TestDatabase DATABASE = TestDatabase.create();
    private static final TestDatabase OTHER_DATABASE = TestDatabase.create();

    private final String queue = UUID.randomUUID().toString();
    private final ApplicationContextRunner application =
            Applications.on(DATABASE).withBean(SimpleMeterRegistry.class);

    @ParameterizedTest(name = "JPA {0}, auto-commit {1}")
    @CsvSource({"false, true", "false, false", "true, true", "true, false"})
    void aMessageSharesTheFateOfItsTransaction(boolean jpa, boolean autoCommit) {
        ApplicationContextRunner runner = jpa
                ? application.withConfiguration(AutoConfigurations.of(HibernateJpaAutoConfiguration.class))
                : application;
        runner.withPropertyValues("spring.datasource.hikari.auto-commit=" + autoCommit)
                .run(context -> {
                    assertThat(context.getBean(PlatformTransactionManager.class))
                            .isInstanceOf(jpa ? JpaTransactionManager.class : JdbcTransactionManager.class);
                    Outbox outbox = context.getBean(Outbox.class);
                    TransactionTemplate transaction = transaction(context);

                    transaction.executeWithoutResult(status -> {
                        outbox.send(queue, "committed");
                        assertThat(stored()).as("before the commit").isZero();
                    });
                    assertThat(stored()).as("after the commit").isEqualTo(1);

                    transaction.executeWithoutResult(status -> {
                        outbox.send(queue, "rolled back");
                        status.setRollbackOnly();
                    });
                    assertThat(stored()).as("after a rollback").isEqualTo(1);

                    outbox.send(queue, "alone");
                    assertThat(stored()).as("without a transaction").isEqualTo(2);

                    transaction.executeWithoutResult(status ->
                            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                                @Override
                                public void afterCommit() {
                                    outbox.send(queue, "late");
                                }
                            }));
                    assertThat(stored()).as("from an after-commit callback").isEqualTo(3);

                    transaction.setReadOnly(true);
                    assertThatIllegalStateException()
                            .isThrownBy(() -> transaction.execute(status -> outbox.send(queue, "read-only")))
                            .withMessageContaining("read-only");

                    assertRefusedOnAnotherDatabase(context);
                    assertThat(stored()).as("after the refusals").isEqualTo(3);
                    assertThat(counted(context)).isEqualTo(3);
                });
    }

    @Test
    void aSavepointTakesBackOnlyItsOwnMessages() {
        application.run(context -> {
            Outbox outbox = context.getBean(Outbox.class);
            TransactionTemplate nested = transaction(context);
            nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
            transaction(context).executeWithoutResult(outer -> {
                outbox.send(queue, "before");
                nested.executeWithoutResult(inner -> {
                    outbox.send(queue, "taken back");
                    inner.setRollbackOnly();
                });
                outbox.send(queue, "after");
            });
            assertThat(stored()).isEqualTo(2);
            assertThat(counted(context)).isEqualTo(2);
        });
    }

    @Test
    void aKeyCommittedAfterTheSnapshotIsADuplicate() {
        application.run(context -> {
            Outbox outbox = context.getBean(Outbox.class);
            Destination keyed = outbox.queue(queue).dedupKey("order-1");
            TransactionTemplate transaction = transaction(context);
            transaction.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
            transaction.executeWithoutResult(status -> {
                outbox.send(queue, "takes the snapshot");
                SendResult first =
                        CompletableFuture.supplyAsync(() -> keyed.send("first")).join();
                assertThat(first.duplicate()).isFalse();
                assertThat(keyed.send("second").duplicate()).isTrue();
            });
            assertThat(stored()).isEqualTo(2);
        });
    }

    @Test
    void aRefusedSendLeavesTheTransactionUsable() {
        application.withPropertyValues("txqueue.max-payload-size=1KB").run(context -> {
            Outbox outbox = context.getBean(Outbox.class);
            Destination destination = outbox.queue(queue);
            transaction(context).executeWithoutResult(status -> {
                destination.send(new byte[1024]);
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> destination.send(new byte[1025]))
                        .withMessageContaining("txqueue.max-payload-size");
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> outbox.send("q".repeat(Limits.NAME_LENGTH + 1), "x"))
                        .withMessageContaining("queue's name");
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> destination.dedupKey("a\0b").send("x"))
                        .withMessageContaining("dedupKey");
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> destination
                                .orderingKey("k".repeat(Limits.KEY_LENGTH + 1))
                                .send("x"))
                        .withMessageContaining("orderingKey");
                destination.orderingKey("😀".repeat(Limits.KEY_LENGTH)).send("at the limit");
            });
            assertThat(stored()).isEqualTo(2);
        });
    }

    private void assertRefusedOnAnotherDatabase(ApplicationContext context) {
        TransactionTemplate elsewhere =
                new TransactionTemplate(new JdbcTransactionManager(OTHER_DATABASE.dataSource()));
        elsewhere.executeWithoutResult(status -> {
            // This query binds a connection of the queue's database to the thread, outside any transaction.
            JdbcClient.create(context.getBean(DataSource.class))
                    .sql("SELECT 1")
                    .query()
                    .singleValue();
            assertThatIllegalStateException()
                    .isThrownBy(() -> context.getBean(Outbox.class).send(queue, "elsewhere"))
                    .withMessageContaining("does not cover");
        });
    }

    private static TransactionTemplate transaction(ApplicationContext context) {
        return new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
    }

    private long stored() {
        return DATABASE.jdbc()
                .sql("SELECT count(*) FROM txqueue.message WHERE queue = ?")
                .param(queue)
                .query(Long.class)
                .single();
    }

    private double counted(ApplicationContext context) {
        return context.getBean(MeterRegistry.class)
                .get("txqueue.sent")
                .tag("queue", queue)
                .functionCounter()
                .count();
    }
}
