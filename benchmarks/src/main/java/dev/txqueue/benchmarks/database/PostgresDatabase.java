package dev.txqueue.benchmarks.database;

import dev.txqueue.benchmarks.contender.Tally;
import dev.txqueue.databases.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

final class PostgresDatabase implements Database {

    private final TestDatabase address;
    private final String unfinished;
    private final JdbcTemplate admin;
    private final List<SingleConnectionDataSource> sessions = new ArrayList<>();
    private final JdbcClient jdbc;

    PostgresDatabase(TestDatabase address, String unfinished, JdbcTemplate admin) {
        this.address = address;
        this.unfinished = unfinished;
        this.admin = admin;
        jdbc = session();
        jdbc.sql("CREATE EXTENSION pg_stat_statements").update();
    }

    private JdbcClient session() {
        SingleConnectionDataSource connection =
                new SingleConnectionDataSource(address.url(), address.username(), address.password(), true);
        sessions.add(connection);
        JdbcClient session = JdbcClient.create(connection);
        session.sql("SET pg_stat_statements.track = none").update();
        return session;
    }

    @Override
    public TestDatabase address() {
        return address;
    }

    @Override
    public JdbcClient jdbc() {
        return jdbc;
    }

    @Override
    public String unfinished() {
        return unfinished;
    }

    @Override
    public void settle() {
        // An empty table is left alone: its statistics would tell the planner that it stays empty.
        List<String> tables = jdbc.sql(
                        "SELECT relid::regclass::text FROM pg_stat_user_tables WHERE pg_relation_size(relid) > 0")
                .query((row, index) -> row.getString(1))
                .list();
        tables.forEach(table -> jdbc.sql("VACUUM ANALYZE " + table).update());
    }

    @Override
    public void checkpoint() {
        jdbc.sql("CHECKPOINT").update();
    }

    @Override
    public void holdSnapshot() {
        JdbcClient holder = session();
        holder.sql("BEGIN ISOLATION LEVEL REPEATABLE READ").update();
        int pid = holder.sql("SELECT pg_backend_pid()").query(Integer.class).single();
        boolean held = jdbc.sql("SELECT backend_xmin IS NOT NULL FROM pg_stat_activity WHERE pid = ?")
                .param(pid)
                .query(Boolean.class)
                .single();
        if (!held) {
            throw new IllegalStateException("The server shows no snapshot for the session that should hold one");
        }
    }

    @Override
    public Cost cost() {
        return jdbc.sql("""
                        SELECT pg_current_wal_insert_lsn() - '0/0', coalesce(sum(calls), 0),
                               coalesce(sum(total_exec_time) FILTER (WHERE toplevel), 0)
                        FROM pg_stat_statements(false)
                        WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())""")
                .query((row, index) -> new Cost(row.getLong(1), row.getLong(2), row.getDouble(3)))
                .single();
    }

    @Override
    public Contents contents() {
        // The first statement takes the snapshot, so the time is right however long the counting takes.
        jdbc.sql("BEGIN ISOLATION LEVEL REPEATABLE READ").update();
        jdbc.sql("SELECT 1").query().singleValue();
        Contents contents = new Contents(Tally.now(), count(unfinished), count("shop_order"));
        jdbc.sql("COMMIT").update();
        return contents;
    }

    private long count(String rows) {
        return jdbc.sql("SELECT count(*) FROM " + rows).query(Long.class).single();
    }

    @Override
    public void drop() {
        // Entries that outlive their database would crowd out the next one's.
        jdbc.sql("SELECT pg_stat_statements_reset(0, oid, 0) FROM pg_database WHERE datname = current_database()")
                .query()
                .listOfRows();
        String name = jdbc.sql("SELECT current_database()").query(String.class).single();
        sessions.forEach(SingleConnectionDataSource::destroy);
        admin.execute("DROP DATABASE " + name + " WITH (FORCE)");
    }
}
