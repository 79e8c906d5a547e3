package dev.txqueue.databases;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.util.FileSystemUtils;

/** The installed MariaDB, on loopback and a private data directory. It stops with the JVM, if not before. */
public final class MariaDbServer implements AutoCloseable {

    private static final String USER = "txqueue";
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static @Nullable MariaDbServer shared;

    /** The two JDBC drivers that applications reach MariaDB with. */
    public enum Driver {
        MARIADB,
        MYSQL
    }

    private final Path directory;
    private final int port;
    private final Process process;
    private final AtomicInteger databases = new AtomicInteger();

    private MariaDbServer(Path server, Path installer, Map<String, String> settings)
            throws IOException, InterruptedException {
        directory = Files.createTempDirectory("mariadb");
        port = Ports.reserve();
        if (launch(installer, List.of("--skip-test-db")).waitFor() != 0) {
            throw new IllegalStateException("MariaDB's data directory could not be made:\n" + log());
        }
        Path account = Files.writeString(
                directory.resolve("account.sql"),
                "GRANT ALL ON *.* TO %1$s@'127.0.0.1' IDENTIFIED BY '%1$s' WITH GRANT OPTION;%n".formatted(USER));
        List<String> options = new ArrayList<>(List.of(
                "--init-file=" + account,
                "--socket=" + directory.resolve("socket"),
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--max-connections=500"));
        settings.forEach((name, value) -> options.add("--" + name + "=" + value));
        process = launch(server, options);
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        awaitConnection();
    }

    /** The server that this JVM's tests share. Its commits are not durable, and its character set is latin1. */
    public static synchronized MariaDbServer shared() {
        if (shared == null) {
            shared = start(Map.of(
                    "innodb_flush_log_at_trx_commit", "0",
                    "innodb_file_per_table", "OFF",
                    "innodb_doublewrite", "OFF",
                    "sync_frm", "OFF",
                    "character_set_server", "latin1"));
        }
        return shared;
    }

    /** Starts a private server with these system variables. */
    public static MariaDbServer start(Map<String, String> settings) {
        try {
            return new MariaDbServer(
                    InstalledProgram.require("mariadbd"), InstalledProgram.require("mariadb-install-db"), settings);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while MariaDB was starting", e);
        }
    }

    public int port() {
        return port;
    }

    public TestDatabase createDatabase(Driver driver) {
        String name = "test_" + databases.incrementAndGet();
        database(Driver.MARIADB, "").jdbc().sql("CREATE DATABASE " + name).update();
        return database(driver, name);
    }

    private TestDatabase database(Driver driver, String name) {
        String scheme = driver.name().toLowerCase(Locale.ROOT);
        return new TestDatabase("jdbc:" + scheme + "://127.0.0.1:" + port + "/" + name, USER, USER);
    }

    private Process launch(Path program, List<String> options) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                program.toString(),
                "--no-defaults",
                "--skip-name-resolve",
                "--user=" + System.getProperty("user.name"),
                "--datadir=" + directory.resolve("data")));
        command.addAll(options);
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile())
                .start();
    }

    private String log() throws IOException {
        return Files.readString(directory.resolve("log"));
    }

    private void awaitConnection() throws IOException, InterruptedException {
        long start = System.nanoTime();
        while (!answers()) {
            if (process.waitFor(50, TimeUnit.MILLISECONDS) || System.nanoTime() - start > PATIENCE.toNanos()) {
                String log = log();
                close();
                throw new IllegalStateException("MariaDB did not start:\n" + log);
            }
        }
    }

    private boolean answers() {
        try {
            database(Driver.MARIADB, "").jdbc().sql("SELECT 1").query().singleValue();
            return true;
        } catch (DataAccessException notYet) {
            return false;
        }
    }

    /** Kills the server and deletes its data. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
        FileSystemUtils.deleteRecursively(directory.toFile());
    }
}
