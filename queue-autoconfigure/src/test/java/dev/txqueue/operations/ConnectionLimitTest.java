package dev.txqueue.operations;

import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Finding;
import dev.txqueue.QueueHealth;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.NodeLog;
import dev.txqueue.databases.MariaDbServer;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Sessions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A user's limit is refused as the server's own is, and leaves the shared servers to other tests. */
@Execution(ExecutionMode.CONCURRENT)
class ConnectionLimitTest {

    @Test
    void postgres() {
        TestDatabase root = TestDatabase.create();
        root.jdbc()
                .sql("CREATE USER limited PASSWORD 'limited' CONNECTION LIMIT 3")
                .update();
        root.jdbc()
                .sql("GRANT CREATE ON DATABASE " + root.url().replaceFirst(".*/", "") + " TO limited")
                .update();

        assertReported(root, "too many connections", "ALTER USER limited CONNECTION LIMIT -1");
    }

    @Test
    void mariaDb() {
        TestDatabase root = MariaDbServer.shared().createDatabase(MariaDbServer.Driver.MARIADB);
        root.jdbc()
                .sql("GRANT ALL ON *.* TO limited@'127.0.0.1' IDENTIFIED BY 'limited' WITH MAX_USER_CONNECTIONS 3")
                .update();

        assertReported(root, "max_user_connections", "ALTER USER limited@'127.0.0.1' WITH MAX_USER_CONNECTIONS 0");
    }

    private static void assertReported(TestDatabase root, String cause, String raiseLimit) {
        Application application = Application.on(new TestDatabase(root.url(), "limited", "limited"))
                .settings("txqueue.worker.enabled=false");
        CompletableFuture<Boolean> raised = new CompletableFuture<>();
        try (NodeLog log = new NodeLog();
                Node node = log.follow(application::start)) {
            Sessions side = node.bean(Store.class).side();
            List<CompletableFuture<Boolean>> calls = new ArrayList<>();
            log.follow(() -> {
                IntStream.range(0, 4).forEach(i -> calls.add(inBackground(() -> side.call(session -> raised.join()))));
                return node;
            });

            Finding finding =
                    await().until(() -> finding(node), Optional::isPresent).orElseThrow();
            assertThat(finding.text()).contains("max_connections");
            assertThat(finding.error()).contains(cause);
            await().untilAsserted(() -> assertThat(log.warnings())
                    .filteredOn(line -> line.getLoggerName().startsWith("dev.txqueue")
                            && line.getFormattedMessage().contains("max_connections"))
                    .singleElement()
                    .satisfies(line -> assertThat(line.getFormattedMessage()).contains(cause)));

            root.jdbc().sql(raiseLimit).update();
            await().until(() -> finding(node), Optional::isEmpty);
            raised.complete(true);
            calls.forEach(CompletableFuture::join);
        } finally {
            raised.complete(true);
        }
    }

    private static Optional<Finding> finding(Node node) {
        return node.bean(QueueHealth.class).findings().stream()
                .filter(it -> it.kind() == Finding.Kind.CONNECTION_LIMIT)
                .findFirst();
    }
}
