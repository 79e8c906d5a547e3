package dev.txqueue.wiring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.databases.InstalledProgram;
import dev.txqueue.databases.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.dao.DataAccessException;

/** Runs the psql commands of the docs as they are written. */
@Execution(ExecutionMode.CONCURRENT)
class SchemaByHandTest {

    private static final Pattern SHELL_BLOCK = Pattern.compile("```sh\n(.*?)```", Pattern.DOTALL);

    @BeforeAll
    static void createUser() {
        InstalledProgram.require("psql");
        TestDatabase.create().jdbc().sql("CREATE USER app PASSWORD 'app'").update();
    }

    @Test
    void aUserWithNoDdlRightsWorksInEitherMode() throws Exception {
        TestDatabase owned = TestDatabase.create();
        applySchema(owned);
        TestDatabase database = new TestDatabase(owned.url(), "app", "app");
        assertThatExceptionOfType(DataAccessException.class)
                .isThrownBy(() ->
                        database.jdbc().sql("CREATE TABLE txqueue.mine ()").update());

        for (String mode : List.of("validate", "migrate")) {
            var listener = new Recorder((payload, delivery) -> {
                delivery.log("a line");
                delivery.checkpoint(1);
                if (delivery.attempt() == 1) {
                    throw new IOException("once");
                }
            });
            try (Node node = Application.on(database)
                    .beans(listener)
                    .settings(
                            "txqueue.schema.mode=" + mode,
                            "txqueue.defaults.retry.initial-delay=10ms",
                            "txqueue.defaults.rate-limit=100/s",
                            "txqueue.defaults.history-retention=1h")
                    .start()) {
                long id = node.queue("q")
                        .orderingKey("k")
                        .dedupKey(mode)
                        .send("a")
                        .id();
                database.jdbc()
                        .sql("SELECT id FROM txqueue.send('q', '\"b\"')")
                        .query()
                        .singleValue();

                node.awaitDrained("q");
                assertThat(listener.seen).containsExactlyInAnyOrder("a", "a", "b", "b");
                assertThat(node.find(id).log()).hasSize(2);
            }
        }
    }

    @Test
    void aDatabaseThatIsNotUtf8IsRefusedInEitherMode() throws Exception {
        TestDatabase other = TestDatabase.create();
        other.jdbc()
                .sql("CREATE DATABASE latin1 ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
                .update();
        TestDatabase database =
                new TestDatabase(other.url().replaceFirst("\\w+$", "latin1"), other.username(), other.password());

        assertRefused(database, "migrate");
        applySchema(database);
        assertRefused(database, "validate");
        assertRefused(database, "migrate");
    }

    @Test
    void theFirstReleasesSchemaIsUpgraded() throws Exception {
        TestDatabase database = TestDatabase.create();
        run(commandsIn("configuration.md").replace(" V2__* V2_[0-9]* R__*", ""), database);
        Application validating = Application.on(database).settings("txqueue.schema.mode=validate");
        validating.runner().run(context -> assertThat(context).getFailure().hasStackTraceContaining("out of date"));

        run(commandsIn("upgrading.md"), database);

        Recorder listener = new Recorder();
        try (Node node = validating.beans(listener).start()) {
            node.queue("q").orderingKey("k").send("a");
            assertThat(listener.awaitSeen(1)).containsExactly("a");
        }
    }

    private static void assertRefused(TestDatabase database, String mode) {
        Application.on(database)
                .settings("txqueue.schema.mode=" + mode)
                .runner()
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("LATIN1"));
    }

    private static void applySchema(TestDatabase database) throws IOException, InterruptedException {
        run(commandsIn("configuration.md"), database);
    }

    private static String commandsIn(String page) throws IOException {
        return SHELL_BLOCK
                .matcher(Files.readString(Path.of("../docs", page)))
                .results()
                .map(block -> block.group(1))
                .filter(block -> block.contains("psql "))
                .collect(Collectors.joining());
    }

    private static void run(String script, TestDatabase database) throws IOException, InterruptedException {
        ProcessBuilder shell = new ProcessBuilder("sh", "-ec", script)
                .directory(new File(".."))
                .redirectErrorStream(true);
        shell.environment().put("DATABASE", database.url().substring("jdbc:".length()));
        shell.environment().put("PGUSER", database.username());
        shell.environment().put("PGPASSWORD", database.password());
        Process process = shell.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }
}
