package dev.txqueue.benchmarks.contender;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The application around every contender: its connection pool, its business transaction and its handler. */
public final class Shop {

    private static final String INSERT = "INSERT INTO shop_order (number, customer, quantity) VALUES (?, ?, ?)";

    private final HikariDataSource pool = new HikariDataSource();
    private final Tally tally = new Tally();
    private final JdbcTemplate jdbc = new JdbcTemplate(pool);
    private final TransactionTemplate transactions = new TransactionTemplate(new JdbcTransactionManager(pool));
    private final boolean handlerInserts;

    public Shop(Setup setup) {
        pool.setJdbcUrl(setup.database().url());
        pool.setUsername(setup.database().username());
        pool.setPassword(setup.database().password());
        pool.setMaximumPoolSize(Setup.POOL_SIZE);
        handlerInserts = setup.listener().inserts();
        jdbc.execute("SELECT 1");
    }

    public Tally tally() {
        return tally;
    }

    /** Keeps the cost of connecting out of the measurement. */
    public void awaitFullPool() {
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
        while (pool.getHikariPoolMXBean().getTotalConnections() < Setup.POOL_SIZE) {
            if (System.nanoTime() > deadline) {
                throw new IllegalStateException("The pool did not reach " + Setup.POOL_SIZE + " connections");
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
    }

    /** Inserts the order and sends in one transaction, and returns the time when its commit began. */
    public long place(Order order, Runnable send) {
        return Objects.requireNonNull(transactions.execute(status -> {
            insert(order);
            send.run();
            return Tally.now();
        }));
    }

    public void close() {
        pool.close();
    }

    public HikariDataSource pool() {
        return pool;
    }

    public JdbcTemplate jdbc() {
        return jdbc;
    }

    public void inTransaction(Runnable work) {
        transactions.executeWithoutResult(status -> work.run());
    }

    public void handle(Order order) {
        tally.started(order);
        if (handlerInserts) {
            insert(order);
        }
    }

    /** For a library that runs handlers in a transaction that Spring does not know of. */
    public void handle(Order order, Connection connection) throws SQLException {
        tally.started(order);
        if (handlerInserts) {
            insert(order, connection);
        }
    }

    public void handleAll(List<Order> orders) {
        orders.forEach(tally::started);
        if (handlerInserts) {
            jdbc.batchUpdate(INSERT, orders, orders.size(), Shop::bind);
        }
    }

    public void insert(Order order, Connection connection) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(INSERT)) {
            bind(statement, order);
            statement.executeUpdate();
        }
    }

    private void insert(Order order) {
        jdbc.update(INSERT, statement -> bind(statement, order));
    }

    private static void bind(PreparedStatement statement, Order order) throws SQLException {
        statement.setLong(1, order.number());
        statement.setString(2, order.customer());
        statement.setInt(3, order.quantity());
    }
}
