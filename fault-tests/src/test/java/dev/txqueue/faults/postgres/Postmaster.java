package dev.txqueue.faults.postgres;

import dev.txqueue.databases.Ports;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.faults.cluster.Patience;
import dev.txqueue.faults.cluster.Signal;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;

/** One PostgreSQL server, run as a child process. */
final class Postmaster {

    private static final String SETTINGS = """
            fsync = on
            synchronous_commit = on
            synchronous_standby_names = '*'
            listen_addresses = '127.0.0.1'
            unix_socket_directories = ''
            dynamic_shared_memory_type = mmap
            max_connections = 300
            # Crash recovery replays, and a failover copies, about this much.
            max_wal_size = 64MB
            min_wal_size = 32MB
            wal_keep_size = 64MB
            wal_retrieve_retry_interval = 100ms
            autovacuum_naptime = 5s
            """;

    private final String program;
    private final Path data;
    private final Path log;
    private final int port = Ports.reserve();
    private volatile @Nullable Process process;

    private Postmaster(String program, Path data, Path log) {
        this.program = program;
        this.data = data;
        this.log = log;
    }

    /** A new server that is not yet running. */
    static Postmaster initialize(Path data, Path log) throws IOException {
        EmbeddedPostgres.builder()
                .setPort(Ports.reserve())
                .setDataDirectory(data)
                .setCleanDataDirectory(false)
                .setLocaleConfig("locale", "C")
                .setServerConfig("listen_addresses", "127.0.0.1")
                .setPGStartupWait(Patience.LIMIT)
                .start()
                .close();
        Files.writeString(data.resolve("postgresql.conf"), SETTINGS, StandardOpenOption.APPEND);
        // The library does not say where it unpacked the programs, but the server notes its own command line.
        String commandLine = Files.readString(data.resolve("postmaster.opts"));
        return new Postmaster(commandLine.substring(0, commandLine.indexOf(" \"")), data, log);
    }

    /** Copies this server, which must be stopped, to make its standby. */
    Postmaster copyAsStandby(Path directory) throws IOException {
        FileSystemUtils.copyRecursively(data, directory);
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx------"));
        Files.writeString(directory.resolve("standby.signal"), "");
        Files.writeString(
                directory.resolve("postgresql.auto.conf"),
                "primary_conninfo = 'host=127.0.0.1 port=" + port + " user=postgres'\n");
        return new Postmaster(program, directory, log);
    }

    TestDatabase database() {
        return new TestDatabase("jdbc:postgresql://127.0.0.1:" + port + "/postgres", "postgres", "postgres");
    }

    /** Tries again if the server exits, as it does while the processes of a crashed one still linger. */
    void start() {
        List<String> command = new ArrayList<>();
        if ("root".equals(System.getProperty("user.name"))) {
            // PostgreSQL refuses to run as root.
            command.addAll(List.of("unshare", "-U"));
        }
        command.addAll(List.of(program, "-D", data.toString(), "-p", Integer.toString(port)));
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile()));
        Patience.await("PostgreSQL starts").until(() -> {
            if (running().isEmpty()) {
                process = builder.start();
            }
            return database().jdbc().sql("SELECT true").query(Boolean.class).single();
        });
    }

    /** A fast shutdown. */
    void stop() throws IOException, InterruptedException {
        Process server = running().orElseThrow();
        Signal.INT.sendTo(server);
        Patience.await("PostgreSQL stops").until(() -> !server.isAlive());
    }

    /** Sends SIGKILL to the server and all its processes. */
    void kill() {
        running().ifPresent(server -> {
            List<ProcessHandle> backends = server.descendants().toList();
            server.destroyForcibly();
            backends.forEach(ProcessHandle::destroyForcibly);
            server.onExit().join();
        });
    }

    void delete() throws IOException {
        FileSystemUtils.deleteRecursively(data);
    }

    private Optional<Process> running() {
        return Optional.ofNullable(process).filter(Process::isAlive);
    }
}
