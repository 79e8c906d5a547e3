package dev.txqueue.internal.jdbc;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.namedparam.MapSqlParameterSource;

/** One use of a named statement. */
public final class Sql {

    /** Reads the current row. */
    @FunctionalInterface
    public interface Row<T> {
        T read(ResultSet row) throws SQLException;
    }

    /** Reads an executed statement's results. */
    @FunctionalInterface
    public interface Results<T> {
        T read(PreparedStatement statement) throws SQLException;
    }

    /** From 1,000 values, MariaDB turns an IN list into a join. */
    public static final int MAX_LIST = 500;

    private final Session session;
    private final String name;
    private final NamedSql sql;
    private final MapSqlParameterSource values = new MapSqlParameterSource();
    private boolean hasLists;

    Sql(Session session, String name, NamedSql sql) {
        this.session = session;
        this.name = name;
        this.sql = sql;
    }

    public Sql with(String parameter, @Nullable Object value) {
        hasLists |= value instanceof Collection;
        values.addValue(parameter, value);
        return this;
    }

    public int update() {
        return execute(PreparedStatement::getUpdateCount);
    }

    /** Runs in a batch with the session's other uses of this statement, once the session's work returns. */
    public void later() {
        session.defer(name, this);
    }

    public <T> List<T> list(Row<T> row) {
        return execute(statement -> rows(statement, row));
    }

    public <T> Optional<T> first(Row<T> row) {
        return list(row).stream().findFirst();
    }

    public <T> T single(Row<T> row) {
        return list(row).get(0);
    }

    public List<Long> longs() {
        return list(row -> row.getLong(1));
    }

    public <T> T execute(Results<T> results) {
        try (PreparedStatement statement = session.prepare(sql.text(values, hasLists))) {
            sql.bind(statement, values);
            statement.execute();
            return results.read(statement);
        } catch (SQLException e) {
            throw Session.translate(name, e);
        }
    }

    public static void runBatch(List<Sql> uses) {
        Sql first = uses.get(0);
        try (PreparedStatement statement = first.session.prepare(first.sql.text(first.values, false))) {
            executeBatch(statement, uses);
        } catch (SQLException e) {
            throw translateBatch(first.name, e);
        }
    }

    /** Runs uses of one INSERT in a batch, and returns the id that each generated. */
    public static List<Long> insertAll(List<Sql> uses) {
        Sql first = uses.get(0);
        try (PreparedStatement statement = first.session.prepareReturningIds(first.sql.text(first.values, false))) {
            executeBatch(statement, uses);
            List<Long> ids = new ArrayList<>(uses.size());
            try (ResultSet keys = statement.getGeneratedKeys()) {
                while (keys.next()) {
                    ids.add(keys.getLong(1));
                }
            }
            return ids;
        } catch (SQLException e) {
            throw translateBatch(first.name, e);
        }
    }

    private static void executeBatch(PreparedStatement statement, List<Sql> uses) throws SQLException {
        for (Sql use : uses) {
            use.sql.bind(statement, use.values);
            statement.addBatch();
        }
        statement.executeBatch();
    }

    /** A batch's own exception quotes its parameters, which may be payloads. */
    private static DataAccessException translateBatch(String name, SQLException e) {
        return Session.translate(name, Objects.requireNonNullElse(e.getNextException(), e));
    }

    /** Cuts values into lists that one statement can take. */
    public static <T> List<List<T>> chunks(List<T> values) {
        List<List<T>> chunks = new ArrayList<>();
        for (int from = 0; from < values.size(); from += MAX_LIST) {
            chunks.add(values.subList(from, Math.min(values.size(), from + MAX_LIST)));
        }
        return chunks;
    }

    /** Reads the statement's current result, and moves on to its next. */
    public static <T> List<T> rows(PreparedStatement statement, Row<T> row) throws SQLException {
        List<T> rows = new ArrayList<>();
        try (ResultSet result = statement.getResultSet()) {
            while (result.next()) {
                rows.add(row.read(result));
            }
        }
        statement.getMoreResults();
        return rows;
    }
}
