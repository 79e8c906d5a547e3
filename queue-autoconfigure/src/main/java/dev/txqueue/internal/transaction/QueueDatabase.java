package dev.txqueue.internal.transaction;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Statements;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.ClassUtils;

/**
 * Tells whether one of the application's connections leads to the queue's database, whatever chose it. Each physical
 * connection is asked once for the random number of TxQueue's schema. Its catalog, which a pool's borrower may switch and
 * the driver knows without asking, is compared every time.
 */
final class QueueDatabase {

    /** Asked for a plain {@code Connection}, many wrappers answer with themselves, and are new for each transaction. */
    private static final List<Class<?>> DRIVER_TYPES = Stream.of(
                    "org.postgresql.PGConnection",
                    "org.mariadb.jdbc.Connection",
                    "com.mysql.cj.jdbc.JdbcConnection",
                    "org.h2.jdbc.JdbcConnection")
            .filter(name -> ClassUtils.isPresent(name, null))
            .<Class<?>>map(name -> ClassUtils.resolveClassName(name, null))
            .toList();

    private final JdbcTemplate own;
    private final Statements statements;
    private final @Nullable String routedUrl;
    private final @Nullable String catalog;
    private final Set<Object> verified = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    private volatile @Nullable Long origin;

    /** @param routedUrl the URL that a routing data source must have chosen, which also tells a clone apart */
    QueueDatabase(DataSource own, Statements statements, @Nullable String routedUrl) {
        this.own = new JdbcTemplate(own);
        this.statements = statements;
        this.routedUrl = routedUrl;
        this.catalog = this.own.execute(QueueDatabase::catalogOf);
        this.origin = this.own.execute(this::originOf);
    }

    boolean isReachedBy(Connection connection) throws SQLException {
        if (!Objects.equals(catalog, catalogOf(connection))) {
            return false;
        }
        Object physical = physical(connection);
        if (verified.contains(physical)) {
            return true;
        }
        if (routedUrl != null && !routedUrl.equals(connection.getMetaData().getURL())) {
            return false;
        }
        Long found = originOf(connection);
        if (!Objects.equals(found, origin)) {
            origin = own.execute(this::originOf); // a test or a restore may have replaced the row
        }
        if (!Objects.equals(found, origin)) {
            return false;
        }
        verified.add(physical);
        return true;
    }

    private @Nullable Long originOf(Connection connection) {
        return new Session(connection, statements, null)
                .sql("origin")
                .first(row -> row.getLong(1))
                .orElse(null);
    }

    /** MySQL's drivers can be set to call the database a schema. */
    private static @Nullable String catalogOf(Connection connection) throws SQLException {
        String catalog = connection.getCatalog();
        return catalog == null || catalog.equals("def") ? connection.getSchema() : catalog;
    }

    private static Object physical(Connection connection) throws SQLException {
        for (Class<?> type : DRIVER_TYPES) {
            if (connection.isWrapperFor(type)) {
                return connection.unwrap(type);
            }
        }
        return connection;
    }
}
