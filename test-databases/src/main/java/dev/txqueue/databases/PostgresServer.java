package dev.txqueue.databases;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** A PostgreSQL server: embedded, or in a container under {@code -Pcontainers}. */
public final class PostgresServer implements AutoCloseable {

    private static final String USER = "postgres";
    private static final Map<String, String> SHARED_SETTINGS =
            Map.of("max_connections", "500", "full_page_writes", "off");
    private static @Nullable PostgresServer shared;

    private final String host;
    private final int port;
    private final AutoCloseable process;
    private final AtomicInteger databases = new AtomicInteger();

    private PostgresServer(String host, int port, AutoCloseable process) {
        this.host = host;
        this.port = port;
        this.process = process;
    }

    /** The server that this JVM's tests share. It stops with the JVM. */
    public static synchronized PostgresServer shared() {
        if (shared == null) {
            shared = "containers".equals(System.getProperty("test.servers")) ? container() : embedded(SHARED_SETTINGS);
        }
        return shared;
    }

    /** Starts a private server. {@code fsync} and {@code synchronous_commit} are off unless the settings say "on". */
    public static PostgresServer embedded(Map<String, String> settings) {
        EmbeddedPostgres.Builder builder = EmbeddedPostgres.builder()
                .setPort(Ports.reserve())
                .setPGStartupWait(Duration.ofMinutes(1))
                .setLocaleConfig("locale", "C")
                .setServerConfig("listen_addresses", "127.0.0.1");
        settings.forEach(builder::setServerConfig);
        try {
            EmbeddedPostgres postgres = builder.start();
            return new PostgresServer("127.0.0.1", postgres.getPort(), postgres);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static PostgresServer container() {
        String major = System.getProperty("postgres.version", "18").split("\\.", 2)[0];
        PostgreSQLContainer container = new PostgreSQLContainer("postgres:" + major)
                .withUsername(USER)
                .withPassword(USER)
                .withCommand("postgres", "-c", "fsync=off", "-c", "max_connections=500");
        container.start();
        return new PostgresServer(container.getHost(), container.getFirstMappedPort(), container);
    }

    public String host() {
        return host;
    }

    public int port() {
        return port;
    }

    public TestDatabase createDatabase() {
        String name = "test_" + databases.incrementAndGet();
        database("postgres").jdbc().sql("CREATE DATABASE " + name).update();
        return database(name);
    }

    private TestDatabase database(String name) {
        return new TestDatabase("jdbc:postgresql://" + host + ":" + port + "/" + name, USER, USER);
    }

    @Override
    public void close() throws Exception {
        process.close();
    }
}
