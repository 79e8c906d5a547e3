package dev.txqueue.test;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The test's connection during a drain. Savepoints stand in for the transactions of those who borrow it. */
final class SharedConnection {

    /** The start of a borrower's transaction. */
    static final class Mark {

        private final Savepoint savepoint;
        private final int keptBefore;

        private Mark(Savepoint savepoint, int keptBefore) {
            this.savepoint = savepoint;
            this.keptBefore = keptBefore;
        }
    }

    private final Connection connection;
    private final List<Mark> marks = new ArrayList<>();
    private final List<Consumer<Connection>> kept = new ArrayList<>();

    SharedConnection(Connection connection) {
        this.connection = connection;
    }

    Connection connection() {
        return connection;
    }

    /** Runs work that in production commits on its own, such as a checkpoint. After a rollback it is done again. */
    @SuppressWarnings("ReturnValueIgnored") // the first run's result has been used
    synchronized <T extends @Nullable Object> T keep(Function<Connection, T> work) {
        T result = work.apply(connection);
        if (!marks.isEmpty()) {
            kept.add(work::apply);
        }
        return result;
    }

    synchronized Mark mark() throws SQLException {
        Mark mark = new Mark(connection.setSavepoint(), kept.size());
        marks.add(mark);
        return mark;
    }

    /** The end of an earlier mark also ends those after it. */
    synchronized boolean isOpen(Mark mark) {
        return marks.contains(mark);
    }

    /** After a failed statement PostgreSQL refuses this, and the mark stays open. */
    synchronized void release(Mark mark) throws SQLException {
        if (isOpen(mark)) {
            connection.releaseSavepoint(mark.savepoint);
            marks.subList(marks.indexOf(mark), marks.size()).clear();
        }
        if (marks.isEmpty()) {
            kept.clear();
        }
    }

    /** The mark stays open. */
    synchronized void rollBackTo(Mark mark) throws SQLException {
        if (isOpen(mark)) {
            connection.rollback(mark.savepoint);
            marks.subList(marks.indexOf(mark) + 1, marks.size()).clear();
            kept.subList(mark.keptBefore, kept.size()).forEach(work -> work.accept(connection));
        }
    }
}
