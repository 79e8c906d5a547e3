package dev.txqueue.postgres;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Variant;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

/** The notifications of {@code txqueue.send}, as another node hears them. */
class SqlWakeupTest {

    @AutoClose
    private final Cluster cluster = Variant.POSTGRESQL.cluster();

    @AutoClose
    private Connection listener;

    @BeforeEach
    void listen() throws SQLException {
        cluster.start().close();
        listener = connect();
        execute(listener, "LISTEN txqueue");
    }

    @Test
    void aCommitNotifiesOnceForEachQueueWithATimeBeforeItsMessages() throws SQLException {
        execute(listener, "SELECT txqueue.send(name, '1') FROM unnest('{a,b,a}'::text[]) name");

        List<String[]> heard = awaitHeard(2);
        assertThat(heard).map(words -> words[2]).containsExactly("a", "b");
        assertThat(cluster.longs("SELECT due_at FROM ${t}message"))
                .allMatch(dueAt -> dueAt > Long.parseLong(heard.get(0)[1]));
    }

    @Test
    void aTransactionThatStaysOpenKeepsNoOtherFromNotifying() throws SQLException {
        try (Connection open = connect()) {
            open.setAutoCommit(false);
            execute(open, "SELECT txqueue.send('q', '1')");

            execute(listener, "SELECT txqueue.send('q', '2')");

            assertThat(awaitHeard(1)).map(words -> words[2]).containsExactly("q");
        }
    }

    @Test
    void aTransactionThatHasSetItsConstraintsImmediateKeepsNoLaterOneFromNotifying() throws SQLException {
        try (Connection open = connect()) {
            open.setAutoCommit(false);
            execute(open, "SELECT txqueue.send('q', '1'); SET CONSTRAINTS ALL IMMEDIATE; SELECT pg_sleep(0.01)");

            execute(listener, "SELECT txqueue.send('q', '2')");

            assertThat(awaitHeard(1)).map(words -> words[2]).containsExactly("q");
        }
    }

    /** Each is a sender, a time and a queue. */
    private List<String[]> awaitHeard(int count) {
        List<String[]> heard = new ArrayList<>();
        await().until(() -> {
            Stream.of(listener.unwrap(PGConnection.class).getNotifications(10))
                    .forEach(it -> heard.add(it.getParameter().split("\\s")));
            return heard.size() >= count;
        });
        return heard;
    }

    private Connection connect() throws SQLException {
        return cluster.database().dataSource().getConnection();
    }

    private static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
