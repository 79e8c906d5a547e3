package dev.txqueue.internal.jdbc;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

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

    /** H2 parses a union by recursion. */
    private static final int MAX_UNION = 100;

    private final Session session;
    private final String name;
    private final NamedSql sql;
    private final Map<String, @Nullable Object> values = new HashMap<>(32);
    private @Nullable String listName;

    Sql(Session session, String name, NamedSql sql) {
        this.session = session;
        this.name = name;
        this.sql = sql;
    }

    public Sql with(String parameter, @Nullable Object value) {
        values.put(parameter, value);
        return this;
    }

    /** Fills an IN list of any length. {@link #update} and {@link #list} then run as many statements as it takes, or none. */
    public Sql in(String parameter, Collection<?> list) {
        listName = parameter;
        return with(parameter, List.copyOf(list));
    }

    public int update() {
        return executeInParts(PreparedStatement::getUpdateCount).stream()
                .mapToInt(Integer::intValue)
                .sum();
    }

    /** Runs together with the session's other uses of this statement, once the session's work returns or it is flushed. */
    public void later() {
        session.defer(name, this);
    }

    public <T> List<T> list(Row<T> row) {
        List<T> all = new ArrayList<>();
        executeInParts(statement -> all.addAll(rows(statement, row)));
        return all;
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
        try (PreparedStatement statement = session.prepare(sql.text(values, expandsList()))) {
            sql.bind(statement, values, 1);
            statement.execute();
            return results.read(statement);
        } catch (SQLException e) {
            throw Session.translate(name, e);
        }
    }

    /** Makes many uses of a statement that takes arrays into one. Each gives an element to every array that is not all null. */
    public static Sql asSet(List<Sql> uses) {
        Sql first = uses.get(0);
        Sql set = new Sql(first.session, first.name, first.sql);
        set.values.putAll(first.values);
        for (String parameter : first.sql.arrayParameters()) {
            List<@Nullable Object> column = new ArrayList<>(uses.size());
            uses.forEach(use -> column.add(use.values.get(parameter)));
            set.with(parameter, column.stream().allMatch(Objects::isNull) ? null : column);
        }
        return set;
    }

    /** Runs uses of one statement: as a set where it takes arrays, or else as a JDBC batch. */
    public static void runTogether(List<Sql> uses) {
        if (uses.isEmpty()) {
            return;
        }
        Sql first = uses.get(0);
        if (!first.sql.arrayParameters().isEmpty()) {
            asSet(uses).update();
            return;
        }
        try (PreparedStatement statement = first.session.prepare(first.sql.text(first.values, false))) {
            executeBatch(statement, uses);
        } catch (SQLException e) {
            throw translateBatch(first.name, e);
        }
    }

    /** Runs queries that have the same columns and no IN lists as one UNION ALL, or a few. The rows come in no order. */
    public static <T> List<T> listAll(List<Sql> queries, Row<T> row) {
        return chunks(queries, MAX_UNION).stream()
                .flatMap(some -> union(some, row).stream())
                .toList();
    }

    /** Runs uses of one INSERT in a batch, and returns the id that each generated. */
    public static List<Long> insertAll(List<Sql> uses) {
        Sql first = uses.get(0);
        try (PreparedStatement statement = first.session.prepareReturningIds(first.sql.text(first.values, false))) {
            executeBatch(statement, uses);
            return rows(statement.getGeneratedKeys(), keys -> keys.getLong(1));
        } catch (SQLException e) {
            throw translateBatch(first.name, e);
        }
    }

    /** Cuts values into lists that one statement can take. */
    public static <T> List<List<T>> chunks(List<T> values) {
        return chunks(values, MAX_LIST);
    }

    private static <T> List<List<T>> chunks(List<T> values, int size) {
        List<List<T>> chunks = new ArrayList<>();
        for (int from = 0; from < values.size(); from += size) {
            chunks.add(values.subList(from, Math.min(values.size(), from + size)));
        }
        return chunks;
    }

    /** Reads the statement's current result, and moves on to its next. */
    public static <T> List<T> rows(PreparedStatement statement, Row<T> row) throws SQLException {
        List<T> rows = rows(statement.getResultSet(), row);
        statement.getMoreResults();
        return rows;
    }

    private static <T> List<T> rows(ResultSet result, Row<T> row) throws SQLException {
        try (result) {
            List<T> rows = new ArrayList<>();
            while (result.next()) {
                rows.add(row.read(result));
            }
            return rows;
        }
    }

    private static <T> List<T> union(List<Sql> queries, Row<T> row) {
        Sql first = queries.get(0);
        String text = queries.stream()
                .map(query -> query.sql.text(query.values, false))
                .collect(Collectors.joining(") UNION ALL (", "(", ")"));
        try (PreparedStatement statement = first.session.prepare(text)) {
            int index = 1;
            for (Sql query : queries) {
                index = query.sql.bind(statement, query.values, index);
            }
            return rows(statement.executeQuery(), row);
        } catch (SQLException e) {
            throw Session.translate(first.name, e);
        }
    }

    private boolean expandsList() {
        return listName != null && !sql.takesWhole(listName);
    }

    private <T> List<T> executeInParts(Results<T> results) {
        String parameter = listName;
        if (parameter == null || !(values.get(parameter) instanceof List<?> list)) {
            return List.of(execute(results));
        }
        List<? extends List<?>> parts = expandsList() || list.isEmpty() ? chunks(list) : List.of(list);
        return parts.stream()
                .map(part -> with(parameter, part).execute(results))
                .toList();
    }

    private static void executeBatch(PreparedStatement statement, List<Sql> uses) throws SQLException {
        for (Sql use : uses) {
            use.sql.bind(statement, use.values, 1);
            statement.addBatch();
        }
        statement.executeBatch();
    }

    /** A batch's own exception quotes its parameters, which may be payloads. */
    private static DataAccessException translateBatch(String name, SQLException e) {
        return Session.translate(name, Objects.requireNonNullElse(e.getNextException(), e));
    }
}
