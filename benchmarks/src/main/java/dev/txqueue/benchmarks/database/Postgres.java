package dev.txqueue.benchmarks.database;

import dev.txqueue.benchmarks.contender.Library;
import dev.txqueue.databases.PostgresServer;
import dev.txqueue.databases.TestDatabase;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** An embedded PostgreSQL with durable commits. */
final class Postgres implements Server {

    private static final Map<String, String> SETTINGS = Map.of(
            "fsync", "on",
            "synchronous_commit", "on",
            "shared_buffers", "1GB",
            "max_wal_size", "8GB",
            "shared_preload_libraries", "pg_stat_statements");

    private final PostgresServer server = PostgresServer.embedded(SETTINGS);
    private final JdbcTemplate admin = new JdbcTemplate(server.createDatabase().dataSource());

    @Override
    public String describe() {
        String settings = Stream.of("fsync", "synchronous_commit", "shared_buffers", "max_wal_size")
                .map(name -> name + "=" + show(name))
                .collect(Collectors.joining(", "));
        return "PostgreSQL " + show("server_version") + " (" + settings + ")";
    }

    private @Nullable String show(String setting) {
        return admin.queryForObject("SELECT current_setting(?)", String.class, setting);
    }

    @Override
    public boolean supports(Library library) {
        return true;
    }

    @Override
    public int port() {
        return server.port();
    }

    @Override
    public Database create(Library library) {
        TestDatabase database = server.createDatabase();
        ResourceDatabasePopulator schema = new ResourceDatabasePopulator(new ClassPathResource("postgresql/shop.sql"));
        ClassPathResource own = new ClassPathResource("postgresql/" + library.id() + ".sql");
        if (own.exists()) {
            schema.addScript(own);
        }
        schema.execute(database.dataSource());
        return new PostgresDatabase(database, unfinished(library), admin);
    }

    private static String unfinished(Library library) {
        return switch (library) {
            case TXQUEUE -> "txqueue.message";
            case DB_SCHEDULER -> "scheduled_tasks";
            case JOBRUNR -> "jobrunr_jobs WHERE state <> 'SUCCEEDED'";
            case TRANSACTION_OUTBOX -> "txno_outbox";
            case MODULITH -> "event_publication";
            case NAMASTACK -> "outbox_record";
            case GRAPHILE -> "graphile_worker._private_jobs";
            case QUARTZ -> "qrtz_fired_triggers";
            case DBOS -> "dbos.workflow_status WHERE status <> 'SUCCESS'";
            case JDBC -> "bare_message";
            case KAFKA -> "shop_order WHERE false";
        };
    }

    @Override
    public void close() throws Exception {
        server.close();
    }
}
