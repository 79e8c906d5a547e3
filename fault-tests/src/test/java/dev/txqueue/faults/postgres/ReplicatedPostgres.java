package dev.txqueue.faults.postgres;

import dev.txqueue.faults.cluster.Cluster;
import dev.txqueue.faults.cluster.Database;
import dev.txqueue.faults.cluster.Fault;
import dev.txqueue.faults.cluster.Patience;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;

/** A primary with a synchronous standby, and the ways in which they break. The synchronized ones take turns. */
public final class ReplicatedPostgres implements AutoCloseable {

    private final Path directory;
    private final Thread cleanUp = new Thread(this::kill);
    private volatile Postmaster primary;
    private volatile Postmaster standby;
    private int servers;

    public ReplicatedPostgres(Path directory, Path log) throws IOException {
        this.directory = directory;
        this.primary = Postmaster.initialize(nextDirectory(), log);
        this.standby = primary.copyAsStandby(nextDirectory());
        Runtime.getRuntime().addShutdownHook(cleanUp);
        primary.start();
        startStandby();
    }

    public Database database() {
        return new Postgres(() -> primary.database());
    }

    public List<Fault> faults() {
        return List.of(
                new Fault("restart the database", 3, (cluster, random) -> restart()),
                new Fault("crash the database", 3, (cluster, random) -> crash()),
                new Fault("fail over", 2, (cluster, random) -> failOver(cluster)),
                new Fault("make the database read-only", 3, (cluster, random) -> beReadOnly(random.nextInt(500, 3000))),
                new Fault("terminate backends", 8, (cluster, random) -> terminateBackends()),
                new Fault("hold a snapshot", 6, (cluster, random) -> holdSnapshot(random.nextInt(2000, 5000))));
    }

    private synchronized void restart() throws IOException, InterruptedException {
        primary.stop();
        primary.start();
    }

    private synchronized void crash() {
        primary.kill();
        primary.start();
    }

    /** The embedded binaries have no pg_basebackup, so the next standby is a copy of this one, made before promotion. */
    private synchronized void failOver(Cluster cluster) throws IOException, InterruptedException {
        Postmaster lost = primary;
        Postmaster heir = standby;
        lost.kill();
        heir.stop();
        standby = heir.copyAsStandby(nextDirectory());
        primary = heir;
        heir.start();
        cluster.followDatabase();
        Patience.await("the standby is promoted")
                .until(() -> holds("SELECT CASE WHEN pg_is_in_recovery() THEN pg_promote() ELSE true END"));
        startStandby();
        lost.delete();
    }

    private void startStandby() {
        standby.start();
        Patience.await("the standby is synchronous")
                .until(() -> holds("SELECT count(*) = 1 FROM pg_stat_replication WHERE sync_state = 'sync'"));
    }

    private synchronized void beReadOnly(int millis) throws InterruptedException {
        setReadOnly("on");
        Thread.sleep(millis);
        setReadOnly("off");
    }

    private void setReadOnly(String value) {
        Patience.await("read-only is " + value).until(() -> {
            jdbc().sql("ALTER SYSTEM SET default_transaction_read_only = " + value)
                    .update();
            return holds("SELECT pg_reload_conf() AND current_setting('transaction_read_only') = '" + value + "'");
        });
    }

    private synchronized void terminateBackends() {
        Patience.await("backends are terminated").until(() -> holds("""
                SELECT count(pg_terminate_backend(pid)) > 0 FROM pg_stat_activity
                WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"""));
    }

    /** Another fault may end the snapshot early. */
    private void holdSnapshot(int millis) {
        Patience.await("a snapshot is held")
                .ignoreExceptionsInstanceOf(SQLException.class)
                .until(() -> {
                    try (Connection connection = primary.database().dataSource().getConnection();
                            Statement statement = connection.createStatement()) {
                        statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
                        Thread.sleep(millis);
                        return true;
                    }
                });
    }

    private boolean holds(String condition) {
        return jdbc().sql(condition).query(Boolean.class).single();
    }

    private JdbcClient jdbc() {
        return primary.database().jdbc();
    }

    private Path nextDirectory() {
        return directory.resolve("server-" + ++servers);
    }

    private void kill() {
        primary.kill();
        standby.kill();
    }

    @Override
    public void close() {
        kill();
        Runtime.getRuntime().removeShutdownHook(cleanUp);
    }
}
