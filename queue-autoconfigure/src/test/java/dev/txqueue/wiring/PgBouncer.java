package dev.txqueue.wiring;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.databases.InstalledProgram;
import dev.txqueue.databases.Ports;
import dev.txqueue.databases.TestDatabase;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A real PgBouncer in transaction mode, whose clients share a few server connections in turn. */
final class PgBouncer implements AutoCloseable {

    /** One more than the test's transactional listeners can hold, since a checkpoint commits apart from them. */
    static final int SERVER_CONNECTIONS = 5;

    private static final String SETTINGS = """
            [databases]
            pooled = host=%s port=%d dbname=%s user=%s password=%s
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = %d
            unix_socket_dir =
            auth_type = any
            pool_mode = transaction
            default_pool_size = %d
            server_round_robin = 1
            ignore_startup_parameters = extra_float_digits
            """;

    /** Before version 1.21, PgBouncer cannot follow prepared statements. */
    final TestDatabase database;

    private final Process process;

    PgBouncer(TestDatabase target, Path directory) throws IOException {
        List<String> command =
                new ArrayList<>(List.of(InstalledProgram.require("pgbouncer").toString()));
        int port = Ports.reserve();
        URI server = URI.create(target.url().substring("jdbc:".length()));
        Path settings = Files.writeString(
                directory.resolve("pgbouncer.ini"),
                SETTINGS.formatted(
                        server.getHost(),
                        server.getPort(),
                        server.getPath().substring(1),
                        target.username(),
                        target.password(),
                        port,
                        SERVER_CONNECTIONS));
        if ("root".equals(System.getProperty("user.name"))) {
            command.add("--user=nobody");
        }
        command.add(settings.toString());
        Path log = directory.resolve("pgbouncer.log");
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        database = new TestDatabase(
                "jdbc:postgresql://127.0.0.1:" + port + "/pooled?prepareThreshold=0",
                target.username(),
                target.password());
        await().until(() -> !process.isAlive() || Files.readString(log).contains("process up"));
        assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
