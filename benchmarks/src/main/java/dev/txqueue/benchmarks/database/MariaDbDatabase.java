package dev.txqueue.benchmarks.database;

import dev.txqueue.benchmarks.contender.Tally;
import dev.txqueue.databases.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

final class MariaDbDatabase implements Database {

    private final TestDatabase address;
    private final String unfinished;
    private final List<SingleConnectionDataSource> sessions = new ArrayList<>();
    private final JdbcClient jdbc;

    MariaDbDatabase(TestDatabase address, String unfinished) {
        this.address = address;
        this.unfinished = unfinished;
        jdbc = session();
    }

    private JdbcClient session() {
        SingleConnectionDataSource connection =
                new SingleConnectionDataSource(address.url(), address.username(), address.password(), true);
        sessions.add(connection);
        JdbcClient session = JdbcClient.create(connection);
        session.sql("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ").update();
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
        jdbc.sql("ANALYZE TABLE " + unfinished).query().listOfRows();
        checkpoint();
    }

    /** Finishes the purge, and writes the table's changed pages. */
    @Override
    public void checkpoint() {
        jdbc.sql("SET GLOBAL innodb_max_purge_lag_wait = 0").update();
        jdbc.sql("FLUSH TABLES " + unfinished + " FOR EXPORT").update();
        jdbc.sql("UNLOCK TABLES").update();
    }

    @Override
    public void holdSnapshot() {
        session().sql("START TRANSACTION WITH CONSISTENT SNAPSHOT").update();
    }

    /** The server counts statements for all databases together, and one is at work at a time. */
    @Override
    public Cost cost() {
        return jdbc.sql("""
                        SELECT sum(if(variable_name = 'INNODB_LSN_CURRENT', g.variable_value, 0)),
                               sum(if(variable_name = 'QUESTIONS', g.variable_value - s.variable_value, 0))
                        FROM information_schema.global_status g JOIN information_schema.session_status s USING (variable_name)
                        WHERE variable_name IN ('INNODB_LSN_CURRENT', 'QUESTIONS')""")
                .query((row, index) -> new Cost(row.getLong(1), row.getLong(2), 0))
                .single();
    }

    @Override
    public Contents contents() {
        jdbc.sql("START TRANSACTION WITH CONSISTENT SNAPSHOT").update();
        Contents contents = new Contents(Tally.now(), count(unfinished), count("shop_order"));
        jdbc.sql("COMMIT").update();
        return contents;
    }

    /** Under an old snapshot, a secondary index would send the count to the table for every entry. */
    private long count(String table) {
        return jdbc.sql("SELECT count(*) FROM " + table + " FORCE INDEX (PRIMARY)")
                .query(Long.class)
                .single();
    }

    @Override
    public void drop() {
        String name = jdbc.sql("SELECT database()").query(String.class).single();
        sessions.forEach(SingleConnectionDataSource::destroy);
        address.jdbc().sql("DROP DATABASE " + name).update();
    }
}
