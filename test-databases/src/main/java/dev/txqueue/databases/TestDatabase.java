package dev.txqueue.databases;

import java.util.UUID;
import javax.sql.DataSource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** One database on a test server. */
public record TestDatabase(String url, String username, String password) {

    /** A new, empty database on the server that this JVM's tests share. */
    public static TestDatabase create() {
        return PostgresServer.shared().createDatabase();
    }

    /** A new, empty H2 database, which lasts as long as this JVM. */
    public static TestDatabase h2() {
        return new TestDatabase("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1", "sa", "");
    }

    /** Unpooled connections, independent of any application under test. */
    public DataSource dataSource() {
        return new DriverManagerDataSource(url, username, password);
    }

    public JdbcClient jdbc() {
        return JdbcClient.create(dataSource());
    }

    /** Creates a table that may hold a row twice. MySQL's has a hidden key, for {@code sql_require_primary_key}. */
    public void createTable(String name, String columns) {
        String key = url.startsWith("jdbc:mysql") ? ", id bigint INVISIBLE AUTO_INCREMENT PRIMARY KEY" : "";
        jdbc().sql("CREATE TABLE " + name + " (" + columns + key + ")").update();
    }

    /** The settings that point a Spring Boot application at this database. */
    public String[] properties() {
        return new String[] {
            "spring.datasource.url=" + url,
            "spring.datasource.username=" + username,
            "spring.datasource.password=" + password
        };
    }
}
