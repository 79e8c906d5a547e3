package dev.txqueue.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.OwnSchema;
import dev.txqueue.conformance.fixture.Patience;
import dev.txqueue.conformance.fixture.Recorder;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/** Schemas that did not come from TxQueue's own migrations, or have lost their rows since. */
@OnEveryDatabase
class SchemaHistoryTest {

    private static final String ORIGIN = "SELECT origin FROM ${t}schema_version WHERE version = 1";

    @Test
    void aSchemaWithNoRowsStartsInEitherMode(Cluster cluster) {
        OwnSchema schema = new OwnSchema(cluster);
        schema.application().start().close();

        for (String mode : List.of("validate", "migrate")) {
            long origin = schema.number(ORIGIN);
            empty(schema);

            assertWorks(schema.application().settings("txqueue.schema.mode=" + mode));
            assertThat(schema.number(ORIGIN)).isPositive().isNotEqualTo(origin);
        }
    }

    @Test
    void anOldSchemaWithNoRowsIsUpgraded(Cluster cluster) {
        OwnSchema schema = new OwnSchema(cluster).atVersionOne();
        empty(schema);

        assertOutOfDate(schema);
        assertWorks(schema.application());
        assertThat(schema.number(ORIGIN)).isPositive();
    }

    @Test
    void anOldSchemaThatWasAppliedByHandIsUpgraded(Cluster cluster) {
        OwnSchema schema = new OwnSchema(cluster).atVersionOne();
        schema.sql("DROP TABLE ${history}").update();
        long origin = schema.number(ORIGIN);

        assertOutOfDate(schema);
        assertWorks(schema.application());
        assertThat(schema.number(ORIGIN)).isEqualTo(origin);
        assertThat(schema.number("SELECT max(version) FROM ${t}schema_version")).isEqualTo(2);
    }

    @Test
    void aNewerSchemaIsLeftAlone(Cluster cluster) {
        OwnSchema schema = new OwnSchema(cluster);
        schema.application().start().close();
        schema.sql("INSERT INTO ${t}schema_version VALUES (99, 0)").update();
        schema.sql("DELETE FROM ${history}").update();

        assertWorks(schema.application());
        assertThat(schema.number("SELECT count(*) FROM ${history}")).isZero();
    }

    @Test
    void aNodeThatWaitedForANewerOneDoesNotPutItsFunctionsBack(Cluster cluster) throws SQLException {
        OwnSchema schema = new OwnSchema(cluster);
        Assumptions.assumeTrue(schema.isOn("postgresql"), "Only PostgreSQL has functions");
        schema.application().start().close();
        schema.sql(
                        "ALTER TABLE ${t}schema_version ALTER version DROP DEFAULT; DELETE FROM ${t}schema_version WHERE version > 1")
                .update();
        CompletableFuture<Node> older;
        try (Connection newer = cluster.database().dataSource().getConnection();
                Statement statement = newer.createStatement()) {
            newer.setAutoCommit(false);
            statement.execute("SELECT pg_advisory_xact_lock(hashtext('" + schema.name() + "'), 0)");
            older = Patience.inBackground(() -> cluster.start(schema.application()));
            Patience.await()
                    .until(() -> schema.number(
                                    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'")
                            > 0);
            statement.execute(schema.named("INSERT INTO ${t}schema_version VALUES (99, 0)"));
            statement.execute(schema.named("UPDATE ${history} SET checksum = 99 WHERE script LIKE 'R%'"));
            newer.commit();
        }

        older.join();
        assertThat(schema.sql("SELECT checksum FROM ${history} WHERE script LIKE 'R%'")
                        .query(Integer.class)
                        .list())
                .containsExactly(99);
    }

    private static void empty(OwnSchema schema) {
        schema.sql("DELETE FROM ${t}schema_version").update();
        schema.sql("DELETE FROM ${history}").update();
        if (schema.isOn("postgresql")) {
            schema.sql("DELETE FROM ${t}send_limit").update();
        }
    }

    private static void assertOutOfDate(OwnSchema schema) {
        schema.application()
                .settings("txqueue.schema.mode=validate")
                .runner()
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("out of date"));
    }

    private static void assertWorks(Application application) {
        Recorder listener = new Recorder();
        try (Node node = application.beans(listener).start()) {
            node.transaction()
                    .executeWithoutResult(
                            status -> node.queue("q").orderingKey("k").send("a"));
            node.awaitDrained("q");
            assertThat(listener.seen).containsExactly("a");
        }
    }
}
