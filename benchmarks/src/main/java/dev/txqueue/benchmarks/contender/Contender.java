package dev.txqueue.benchmarks.contender;

import java.time.Instant;
import java.util.List;

/** One library on one database, for one round. It opens with its workers stopped. */
public interface Contender {

    /** Adds to the backlog in the library's fastest way. */
    default void load(List<Order> orders) {
        throw lacks("a backlog");
    }

    default void load(List<Order> orders, Route route) {
        requirePlain(route);
        load(orders);
    }

    /** Runs a business transaction with one send, and returns the {@link Tally#now() time} when its commit began. */
    default long place(Order order) {
        throw lacks("business transactions");
    }

    default long place(Order order, Route route) {
        requirePlain(route);
        return place(order);
    }

    /** Sends, or starts a workflow, outside any transaction. */
    default void send(Order order, Route route) {
        throw lacks(route.toString());
    }

    /** Makes a daily schedule. */
    default void schedule(String queue, Instant first) {
        throw lacks("schedules");
    }

    /** Redrives every dead letter, and returns their number. */
    default long redrive() {
        throw lacks("a redrive");
    }

    /** Removes every waiting message, and returns their number. */
    default long purge() {
        throw lacks("a purge");
    }

    void startWorkers();

    void close();

    default UnsupportedOperationException lacks(String feature) {
        return new UnsupportedOperationException(getClass().getSimpleName() + " is not set up for " + feature);
    }

    private void requirePlain(Route route) {
        if (!route.equals(Route.PLAIN)) {
            throw lacks(route.toString());
        }
    }
}
