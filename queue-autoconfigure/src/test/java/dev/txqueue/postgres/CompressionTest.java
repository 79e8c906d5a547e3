package dev.txqueue.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.databases.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;

class CompressionTest {

    @Test
    void aLargePayloadIsCompressedWithTheFastestMethodThatTheServerHas() {
        TestDatabase database = TestDatabase.create();
        try (Node node = Application.on(database).start()) {
            node.outbox().send("q", "word ".repeat(10_000));
        }

        List<String> methods = database.jdbc()
                .sql("SELECT unnest(enumvals) FROM pg_settings WHERE name = 'default_toast_compression'")
                .query(String.class)
                .list();
        assertThat(database.jdbc()
                        .sql("SELECT pg_column_compression(payload) FROM txqueue.message")
                        .query(String.class)
                        .single())
                .isEqualTo(methods.contains("lz4") ? "lz4" : "pglz");
    }
}
