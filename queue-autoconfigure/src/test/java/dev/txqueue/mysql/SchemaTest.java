package dev.txqueue.mysql;

import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.databases.MariaDbServer;
import dev.txqueue.databases.TestDatabase;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.flyway.autoconfigure.FlywayAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

@Execution(ExecutionMode.CONCURRENT)
class SchemaTest {

    private final TestDatabase database = MariaDbServer.shared().createDatabase(MariaDbServer.Driver.MARIADB);
    private final Application application = Application.on(database);

    @Test
    void nodesStartTogetherAfterAMigrationThatFailedHalfway() {
        database.jdbc().sql("CREATE TABLE txqueue_schema_version (version int)").update();
        application.runner().run(context -> assertThat(context).hasFailed());
        assertThat(tables()).contains("txqueue_message");
        database.jdbc().sql("DROP TABLE txqueue_schema_version").update();

        assertThat(startTogether(application)).doesNotHaveDuplicates().hasSize(3);
    }

    @Test
    void nodesStartTogetherOnAnEmptyDatabase() {
        assertThat(startTogether(application)).doesNotHaveDuplicates().hasSize(3);
    }

    @Test
    void aNodeWaitsForAnothersMigrationForLongerThanItsSocketTimeout() throws SQLException {
        Application impatient =
                application.settings("spring.datasource.hikari.data-source-properties.socketTimeout=5000");
        CompletableFuture<Long> id;
        try (Connection migrating = database.dataSource().getConnection();
                Statement statement = migrating.createStatement()) {
            statement.execute("SELECT get_lock(concat('txqueue.', crc32(concat(database(), '.txqueue'))), 0)");
            id = inBackground(() -> sendOnce(impatient));
            await().until(() -> database.jdbc()
                            .sql(
                                    "SELECT count(*) FROM information_schema.processlist WHERE db = database() AND state = 'User lock'")
                            .query(Long.class)
                            .single()
                    > 0);

            await().during(Duration.ofSeconds(6)).failFast(id::isDone).until(() -> !id.isDone());
        }

        assertThat(id.join()).isPositive();
    }

    private static List<Long> startTogether(Application application) {
        List<CompletableFuture<Long>> ids = Stream.generate(() -> inBackground(() -> sendOnce(application)))
                .limit(3)
                .toList();
        return ids.stream().map(CompletableFuture::join).toList();
    }

    @Test
    void prefixedTablesStandBesideTheApplicationsFlyway(@TempDir Path scripts) throws IOException {
        Files.writeString(scripts.resolve("V1__orders.sql"), "CREATE TABLE orders (id int)");
        Application withFlyway = application
                .autoConfigurations(FlywayAutoConfiguration.class)
                .settings("spring.flyway.locations=filesystem:" + scripts, "txqueue.schema.name=jobs");

        assertThat(sendOnce(withFlyway)).isLessThan(sendOnce(withFlyway));
        assertThat(tables())
                .contains("jobs_message")
                .filteredOn(table -> !table.startsWith("jobs_"))
                .containsExactlyInAnyOrder("orders", "flyway_schema_history");
    }

    @Test
    void validateModeAcceptsTheScriptsAppliedByHand() throws IOException {
        Application validating = application.settings("txqueue.schema.mode=validate");
        validating.runner().run(context -> assertThat(context).getFailure().hasStackTraceContaining("schema/mysql"));
        assertThat(tables()).isEmpty();

        Resource[] scripts =
                new PathMatchingResourcePatternResolver().getResources("classpath:dev/txqueue/schema/mysql/*.sql");
        Arrays.sort(scripts, Comparator.comparing(script -> script.getFilename().split("__")[0]));
        for (Resource script : scripts) {
            String sql = script.getContentAsString(StandardCharsets.UTF_8).replace("${name}", "txqueue");
            new ResourceDatabasePopulator(new ByteArrayResource(sql.getBytes(StandardCharsets.UTF_8)))
                    .execute(database.dataSource());
        }
        assertThat(sendOnce(validating)).isPositive();
    }

    @Test
    void aMissingFlywayModuleIsNamed() {
        application
                .runner()
                .withClassLoader(new FilteredClassLoader("org.flywaydb.database.mysql"))
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("org.flywaydb:flyway-mysql"));
    }

    @ParameterizedTest
    @CsvSource({
        "txqueue.max-payload-size=64MB, max_allowed_packet",
        "spring.datasource.hikari.connection-init-sql=SET character_set_connection = latin1, utf8mb4"
    })
    void aConnectionThatCouldNotCarryAMessageIsRefused(String setting, String advice) {
        application
                .settings(setting)
                .runner()
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining(advice));
    }

    private static long sendOnce(Application application) {
        try (Node node = application.start()) {
            return node.outbox().send("q", "job").id();
        }
    }

    private List<String> tables() {
        return database.jdbc().sql("SHOW TABLES").query(String.class).list();
    }
}
