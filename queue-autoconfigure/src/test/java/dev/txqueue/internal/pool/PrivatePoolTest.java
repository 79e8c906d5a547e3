package dev.txqueue.internal.pool;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.databases.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

class PrivatePoolTest {

    @Test
    void aConnectionCountsAsOpenWhileItIsBeingOpened() throws SQLException {
        DataSource database = TestDatabase.h2().dataSource();
        var asked = new CompletableFuture<Boolean>();
        var loggedIn = new CompletableFuture<Boolean>();
        ConnectionSource slow = () -> {
            asked.complete(true);
            loggedIn.join();
            return database.getConnection();
        };
        try (PrivatePool pool = new PrivatePool("test", 1, 0, slow, new ConnectionLimit())) {
            CompletableFuture<Integer> user = inBackground(() ->
                    JdbcClient.create(pool).sql("SELECT 1").query(Integer.class).single());
            assertThat(asked).succeedsWithin(PATIENCE);

            int duringLogin = pool.openConnections();
            loggedIn.complete(true);

            assertThat(duringLogin).isOne();
            assertThat(user).succeedsWithin(PATIENCE);
        }
    }

    @Test
    void whoeverWaitsGetsANewConnectionOnceTheLastIsEvicted() throws SQLException {
        DataSource database = TestDatabase.create().dataSource();
        try (PrivatePool pool = new PrivatePool("test", 1, 0, database::getConnection, new ConnectionLimit())) {
            pool.setConnectionTimeout(10 * PATIENCE.toMillis());
            Connection only = pool.getConnection();
            CompletableFuture<Integer> waiter = inBackground(() ->
                    JdbcClient.create(pool).sql("SELECT 1").query(Integer.class).single());
            await().until(() -> pool.getHikariPoolMXBean().getThreadsAwaitingConnection() == 1);

            pool.evict();
            only.close();

            assertThat(waiter).succeedsWithin(PATIENCE).isEqualTo(1);
        }
    }
}
