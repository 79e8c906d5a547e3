package dev.txqueue.benchmarks.database;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.util.Assert;

/** Fills PostgreSQL's tables faster than any library's API could, by copying rows that the library wrote. */
public final class Rows {

    private Rows() {}

    /**
     * Adds copies of every row. A column that a sequence fills gets new values.
     *
     * @param changed SQL for the columns that must differ, in which {@code n} is the copy's number
     */
    public static void copy(Database database, String table, int copies, Map<String, String> changed) {
        List<String> columns = database.jdbc()
                .sql("""
                SELECT attname FROM pg_attribute
                WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
                  AND attidentity = '' AND NOT EXISTS (
                      SELECT FROM pg_attrdef
                      WHERE (adrelid, adnum) = (attrelid, attnum) AND pg_get_expr(adbin, adrelid) LIKE 'nextval%')""")
                .param(table)
                .query((row, index) -> row.getString(1))
                .list();
        Assert.state(columns.containsAll(changed.keySet()), () -> table + " lacks a column of " + changed.keySet());
        String values = columns.stream()
                .map(column -> changed.getOrDefault(column, column))
                .collect(Collectors.joining(", "));
        int added = database.jdbc()
                .sql("INSERT INTO %s (%s) SELECT %s FROM generate_series(1, ?) n, %s"
                        .formatted(table, String.join(", ", columns), values, table))
                .param(copies)
                .update();
        Assert.state(added >= copies, () -> table + " has no row to copy");
    }
}
