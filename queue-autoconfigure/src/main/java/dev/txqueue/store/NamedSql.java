package dev.txqueue.store;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collection;
import org.springframework.jdbc.core.namedparam.MapSqlParameterSource;
import org.springframework.jdbc.core.namedparam.NamedParameterUtils;
import org.springframework.jdbc.core.namedparam.ParsedSql;

/** One statement with {@code :named} parameters, of which a collection stands for a list of values. */
final class NamedSql {

    private final ParsedSql parsed;
    private final String withoutLists;

    NamedSql(String sql) {
        this.parsed = NamedParameterUtils.parseSqlStatement(sql);
        this.withoutLists = NamedParameterUtils.substituteNamedParameters(parsed, null);
    }

    String text(MapSqlParameterSource values, boolean hasLists) {
        return hasLists ? NamedParameterUtils.substituteNamedParameters(parsed, values) : withoutLists;
    }

    void bind(PreparedStatement statement, MapSqlParameterSource values) throws SQLException {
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
