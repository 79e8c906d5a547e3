package dev.txqueue.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.zaxxer.hikari.HikariDataSource;
import dev.txqueue.Outbox;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.TestHooks;
import dev.txqueue.internal.schedule.Scheduler;
import dev.txqueue.internal.worker.Workers;
import dev.txqueue.kit.Office.Write;
import dev.txqueue.observation.Outcome;
import dev.txqueue.test.Delivered;
import dev.txqueue.test.TxQueueTester;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.transaction.TestTransaction;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** With no test transaction, so that everything commits, in a database that has a developer's own messages. */
@SpringBootTest
class WholeApplicationTest extends TesterContract {

    private static final TestDatabase DATABASE = TestDatabase.create();

    private static long olderMessage;

    @Autowired
    PlatformTransactionManager manager;

    @DynamicPropertySource
    static void database(DynamicPropertyRegistry properties) {
        KitApplication.pointAt(DATABASE, properties);
    }

    @BeforeAll
    static void sendAnOlderMessage(@Autowired Outbox outbox) {
        olderMessage =
                outbox.queue("lengths").ttl(Duration.ofHours(1)).send("older").id();
    }

    @AfterAll
    static void onlyTheOlderMessageIsLeft() {
        assertThat(DATABASE.jdbc()
                        .sql("SELECT id, state, attempts, started FROM txqueue.message")
                        .query()
                        .listOfRows())
                .containsExactly(Map.of("id", olderMessage, "state", 0, "attempts", 0, "started", false));
    }

    @BeforeEach
    @Override
    void emptyTheOffice() {
        TestTransaction.end();
        super.emptyTheOffice();
    }

    @Test
    void aDrainAnswersRequests() {
        CompletableFuture<Integer> length =
                outbox.queue("lengths").request("four", Integer.class, Duration.ofMinutes(1));

        tester.drain();

        assertThat(length).succeedsWithin(Duration.ofMinutes(1)).isEqualTo(4);
    }

    @Test
    void staysInsideATransactionThatTheTestOpensItself() {
        new TransactionTemplate(manager).executeWithoutResult(status -> {
            outbox.send("notes", new Write("a"));
            assertThat(tester.sent("notes", Write.class)).hasSize(1);
            assertThat(tester.drain()).extracting(Delivered::outcome).containsExactly(Outcome.ACKED);
            status.setRollbackOnly();
        });

        assertThat(notes()).isEmpty();
    }

    @Test
    void refusesToDrainInAReadOnlyTransaction() {
        TransactionTemplate readOnly = new TransactionTemplate(manager);
        readOnly.setReadOnly(true);

        readOnly.executeWithoutResult(status ->
                assertThatIllegalStateException().isThrownBy(tester::drain).withMessageContaining("read-only"));
    }

    @Test
    void takesSendsFromSql() {
        jdbc.sql("SELECT * FROM txqueue.send('notes', '{\"line\": \"a\"}', type => 'Write')")
                .query()
                .listOfRows();

        assertThat(tester).hasSent("notes", new Write("a"));
        tester.drain();
        assertThat(notes()).containsExactly("a");
    }

    @Test
    void theKitOnTheClassPathChangesNothingWithoutItsAnnotation(@Autowired ApplicationContext withKit) {
        try (ConfigurableApplicationContext plain = new SpringApplicationBuilder(KitApplication.class)
                .properties(TestDatabase.create().properties())
                .run()) {
            assertThat(plain.getBeanNamesForType(TxQueueTester.class)).isEmpty();
            assertThat(plain.getBeanNamesForType(TestHooks.class)).isEmpty();
            assertThat(plain.getBean(DataSource.class)).isExactlyInstanceOf(HikariDataSource.class);
            assertThat(plain.getBean(Workers.class).isRunning()).isTrue();
        }
        assertThat(withKit.getBeanNamesForType(Workers.class)).isEmpty();
        assertThat(withKit.getBeanNamesForType(Scheduler.class)).isEmpty();
        assertThat(withKit.getBean(HikariDataSource.class).getJdbcUrl()).isEqualTo(DATABASE.url());
    }
}
