package dev.txqueue.databases;

import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Assumptions;
import org.testcontainers.mysql.MySQLContainer;

/**
 * The MySQL on loopback at {@code TXQUEUE_MYSQL_PORT}, which {@code .ci/with-mysql} starts, or under {@code -Pcontainers}
 * one in a container. With neither, a test that needs it is skipped.
 */
public final class MySqlServer {

    private static final String USER = "root";
    private static final @Nullable String PORT = System.getenv("TXQUEUE_MYSQL_PORT");
    private static @Nullable MySQLContainer container;

    private MySqlServer() {}

    public static boolean isAvailable() {
        return PORT != null || "containers".equals(System.getProperty("test.servers"));
    }

    public static TestDatabase createDatabase() {
        Assumptions.assumeTrue(isAvailable(), "MySQL runs only under .ci/with-mysql or -Pcontainers");
        // The server may outlive this JVM.
        String name = "test_" + UUID.randomUUID().toString().replace("-", "");
        database("").jdbc().sql("CREATE DATABASE " + name).update();
        return database(name);
    }

    private static synchronized TestDatabase database(String name) {
        if (PORT != null) {
            return new TestDatabase("jdbc:mysql://127.0.0.1:" + PORT + "/" + name, "txqueue", "");
        }
        if (container == null) {
            container = new MySQLContainer("mysql:" + System.getProperty("mysql.version", "8.0"))
                    .withUsername(USER)
                    .withPassword(USER)
                    .withCommand(
                            "--max-connections=500", "--max-allowed-packet=64M", "--innodb-flush-log-at-trx-commit=0");
            container.start();
        }
        return new TestDatabase(
                "jdbc:mysql://" + container.getHost() + ":" + container.getFirstMappedPort() + "/" + name, USER, USER);
    }
}
