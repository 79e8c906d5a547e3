package dev.txqueue.internal.jdbc;

import static java.util.Objects.requireNonNull;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.namedparam.MapSqlParameterSource;
import org.springframework.jdbc.core.namedparam.NamedParameterUtils;
import org.springframework.jdbc.core.namedparam.ParsedSql;
import tools.jackson.databind.json.JsonMapper;

/**
 * One statement with {@code :named} parameters. A collection is bound as an array where the statement casts it to one,
 * and otherwise as a list of values. What it passes to {@code FROM_BASE64} or {@code JSON_TABLE} is bound in that encoding.
 */
final class NamedSql {

    private static final Pattern DECODED = Pattern.compile("FROM_BASE64\\(:(\\w+)\\)");
    private static final Pattern PARSED = Pattern.compile("JSON_TABLE\\(:(\\w+)");
    private static final Pattern ARRAY = Pattern.compile(":(\\w+)::(\\w+)\\[]");
    private static final Map<String, Object[]> EMPTY_ARRAYS = Map.of(
            "bigint",
            new Long[0],
            "integer",
            new Integer[0],
            "boolean",
            new Boolean[0],
            "text",
            new String[0],
            "bytea",
            new byte[0][]);

    private final ParsedSql parsed;
    private final List<String> inBase64;
    private final List<String> inJson;
    private final Map<String, Object[]> arrays = new HashMap<>();
    private final String withoutLists;

    NamedSql(String sql) {
        this.parsed = NamedParameterUtils.parseSqlStatement(sql);
        this.inBase64 =
                DECODED.matcher(sql).results().map(match -> match.group(1)).toList();
        this.inJson = PARSED.matcher(sql)
                .results()
                .map(match -> match.group(1))
                .distinct()
                .toList();
        this.withoutLists = NamedParameterUtils.substituteNamedParameters(parsed, null);
        ARRAY.matcher(sql)
                .results()
                .forEach(match -> arrays.put(match.group(1), requireNonNull(EMPTY_ARRAYS.get(match.group(2)))));
    }

    Set<String> arrayParameters() {
        return arrays.keySet();
    }

    /** Whether a collection is bound as one value. */
    boolean takesWhole(String parameter) {
        return arrays.containsKey(parameter) || inJson.contains(parameter);
    }

    String text(Map<String, @Nullable Object> values, boolean hasList) {
        return hasList
                ? NamedParameterUtils.substituteNamedParameters(parsed, new MapSqlParameterSource(values))
                : withoutLists;
    }

    /** Binds from this parameter's index on, and returns the next. */
    int bind(PreparedStatement statement, Map<String, @Nullable Object> values, int first) throws SQLException {
        MapSqlParameterSource bound = new MapSqlParameterSource(values);
        for (String name : inBase64) {
            if (values.get(name) instanceof byte[] bytes) {
                bound.addValue(name, Base64.getEncoder().encodeToString(bytes));
            }
        }
        inJson.forEach(name -> bound.addValue(name, JsonMapper.shared().writeValueAsString(values.get(name))));
        arrays.forEach((name, empty) -> {
            if (values.get(name) instanceof Collection<?> elements) {
                bound.addValue(name, elements.toArray(empty));
            }
        });
        int index = first;
        for (Object value : NamedParameterUtils.buildValueArray(parsed, bound, null)) {
            if (value instanceof Collection<?> list) {
                for (Object element : list) {
                    statement.setObject(index++, element);
                }
            } else {
                statement.setObject(index++, value);
            }
        }
        return index;
    }
}
