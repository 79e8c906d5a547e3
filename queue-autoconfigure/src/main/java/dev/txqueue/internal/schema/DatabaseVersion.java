package dev.txqueue.internal.schema;

import dev.txqueue.TxQueueSetupException;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A database's product name and version. */
record DatabaseVersion(String name, int major, int minor) {

    /** MySQL's driver calls MariaDB MySQL, and may put "5.5.5-" before its version. */
    private static final Pattern MARIADB_VERSION = Pattern.compile("(\\d+)\\.(\\d+)\\.[\\d-]+-MariaDB");

    /** The supported products, each with its oldest release. */
    enum Supported {
        POSTGRESQL("PostgreSQL", 14, 0),
        MARIADB("MariaDB", 10, 6),
        MYSQL("MySQL", 8, 0),
        H2("H2", 2, 2);

        private final String product;
        private final int major;
        private final int minor;

        Supported(String product, int major, int minor) {
            this.product = product;
            this.major = major;
            this.minor = minor;
        }

        private boolean includes(DatabaseVersion version) {
            return version.name.equals(product)
                    && (version.major > major || (version.major == major && version.minor >= minor));
        }
    }

    static DatabaseVersion of(DatabaseMetaData database) throws SQLException {
        Matcher mariaDb = MARIADB_VERSION.matcher(database.getDatabaseProductVersion());
        return mariaDb.find()
                ? new DatabaseVersion("MariaDB", Integer.parseInt(mariaDb.group(1)), Integer.parseInt(mariaDb.group(2)))
                : new DatabaseVersion(
                        database.getDatabaseProductName(),
                        database.getDatabaseMajorVersion(),
                        database.getDatabaseMinorVersion());
    }

    Supported requireSupported() {
        List<Supported> all = List.of(Supported.values());
        return all.stream()
                .filter(supported -> supported.includes(this))
                .findFirst()
                .orElseThrow(() -> new TxQueueSetupException(
                        "TxQueue does not support %s %s.%s.".formatted(name, major, minor),
                        all.stream()
                                .map(it -> it.product + " " + it.major + (it.minor == 0 ? "" : "." + it.minor))
                                .collect(Collectors.joining(", ", "Use one of these, or a later version: ", "."))));
    }
}
