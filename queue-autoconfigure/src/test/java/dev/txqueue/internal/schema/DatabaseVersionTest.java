package dev.txqueue.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseVersionTest {

    @ParameterizedTest
    @CsvSource({
        "PostgreSQL, 14.15, POSTGRESQL",
        "MariaDB, 10.6.21-MariaDB-ubu2004, MARIADB",
        "MariaDB, 11.4.5-3-MariaDB-enterprise, MARIADB",
        "MySQL, 5.5.5-10.11.19-MariaDB-0+deb12u1, MARIADB",
        "MySQL, 8.0.40, MYSQL",
        "MySQL, 9.1.0, MYSQL",
        "H2, 2.3.232 (2024-08-11), H2"
    })
    void aSupportedDatabaseIsRecognized(String name, String version, DatabaseVersion.Supported expected)
            throws SQLException {
        assertThat(release(name, version).requireSupported()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "PostgreSQL, 13.20, PostgreSQL 13.20",
        "MySQL, 5.5.5-10.5.28-MariaDB, MariaDB 10.5",
        "MySQL, 5.7.44, MySQL 5.7",
        "H2, 2.1.214 (2022-06-13), H2 2.1",
        "Oracle, 23.4.0, Oracle 23.4"
    })
    void anyOtherIsRefusedWithWhatIsSupported(String name, String version, String shown) throws SQLException {
        assertThatThrownBy(release(name, version)::requireSupported)
                .hasMessageContainingAll("does not support " + shown, "PostgreSQL 14, MariaDB 10.6, MySQL 8, H2 2.2");
    }

    private static DatabaseVersion release(String name, String version) throws SQLException {
        String[] parts = version.split("\\.", 3);
        DatabaseMetaData database = mock();
        when(database.getDatabaseProductName()).thenReturn(name);
        when(database.getDatabaseProductVersion()).thenReturn(version);
        when(database.getDatabaseMajorVersion()).thenReturn(Integer.parseInt(parts[0]));
        when(database.getDatabaseMinorVersion()).thenReturn(Integer.parseInt(parts[1]));
        return DatabaseVersion.of(database);
    }
}
