package dev.txqueue.internal.jdbc;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.jdbc.core.namedparam.MapSqlParameterSource;
import org.springframework.jdbc.core.namedparam.NamedParameterUtils;
import org.springframework.jdbc.core.namedparam.ParsedSql;

/**
 * One statement with {@code :named} parameters. A collection stands for a list of values, and bytes that the statement
 * passes to {@code FROM_BASE64} are bound in that encoding.
 */
final class NamedSql {

    private static final Pattern DECODED = Pattern.compile("FROM_BASE64\\(:(\\w+)\\)");

    private final ParsedSql parsed;
    private final List<String> inBase64;
    private final String withoutLists;

    NamedSql(String sql) {
        this.parsed = NamedParameterUtils.parseSqlStatement(sql);
        this.inBase64 =
                DECODED.matcher(sql).results().map(match -> match.group(1)).toList();
        this.withoutLists = NamedParameterUtils.substituteNamedParameters(parsed, null);
    }

    String text(MapSqlParameterSource values, boolean hasLists) {
        return hasLists ? NamedParameterUtils.substituteNamedParameters(parsed, values) : withoutLists;
    }

    void bind(PreparedStatement statement, MapSqlParameterSource values) throws SQLException {
        for (String name : inBase64) {
            if (values.getValue(name) instanceof byte[] bytes) {
                values.addValue(name, Base64.getEncoder().encodeToString(bytes));
            }
        }
        int index = 1;
        for (Object value : NamedParameterUtils.buildValueArray(parsed, values, null)) {
            if (value instanceof Collection<?> list) {
                for (Object element : list) {
                    statement.setObject(index++, element);
                }
            } else {
                statement.setObject(index++, value);
            }
        }
    }
}
