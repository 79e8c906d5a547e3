package dev.txqueue.internal.jdbc;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/**
 * The named statements of one database, ready to prepare. In their files each follows a "name:" line,
 * <code>${t}</code> is the prefix of TxQueue's tables, and <code>${now}</code> the database's clock in microseconds. Another
 * statement or a list of columns is included by its name, as in <code>${row-columns}</code>.
 */
public final class Statements {

    private static final String FILES = "classpath*:dev/txqueue/internal/sql/%s/*.sql";
    private static final Pattern NAME_LINE = Pattern.compile("(?m)^-- name: ");
    private static final Pattern COMMENT_LINE = Pattern.compile("(?m)^\\s*--.*\\R?");

    private static final Pattern INCLUDED = Pattern.compile("\\$\\{([a-z]+-[a-z-]+)}");

    private final SqlDialect dialect;
    private final String tablePrefix;
    private final @Nullable UnaryOperator<String> clock;
    private final Map<String, String> templates = new HashMap<>();
    private final Map<String, NamedSql> parsed = new ConcurrentHashMap<>();

    /** @param clock moves the database's clock, for the test kit. It is asked for each statement */
    public Statements(SqlDialect dialect, String schema, @Nullable UnaryOperator<String> clock) {
        this.dialect = dialect;
        this.tablePrefix = dialect.tablePrefix(schema);
        this.clock = clock;
        dialect.statementFolders().forEach(this::load);
    }

    public SqlDialect dialect() {
        return dialect;
    }

    /** What stands before a table's name. */
    public String tablePrefix() {
        return tablePrefix;
    }

    NamedSql get(String name) {
        return clock == null ? parsed.computeIfAbsent(name, this::parse) : parse(name);
    }

    private NamedSql parse(String name) {

        String now = clock == null ? dialect.now() : clock.apply(dialect.now());
        return new NamedSql(
                dialect.complete(template(name)).replace("${now}", now).replace("${t}", tablePrefix));
    }

    private String template(String name) {
        String template = requireNonNull(templates.get(name), () -> "No statement is named " + name);
        return INCLUDED.matcher(template).replaceAll(part -> Matcher.quoteReplacement(template(part.group(1))));
    }

    private void load(String folder) {
        try {
            for (Resource file : new PathMatchingResourcePatternResolver(Statements.class.getClassLoader())
                    .getResources(FILES.formatted(folder))) {
                NAME_LINE
                        .splitAsStream(file.getContentAsString(StandardCharsets.UTF_8))
                        .skip(1)
                        .forEach(block -> {
                            String[] nameAndSql = block.split("\\R", 2);
                            templates.put(
                                    nameAndSql[0].strip(),
                                    COMMENT_LINE
                                            .matcher(nameAndSql[1])
                                            .replaceAll("")
                                            .strip());
                        });
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
