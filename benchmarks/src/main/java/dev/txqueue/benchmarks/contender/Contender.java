package dev.txqueue.benchmarks.contender;

import java.util.List;

/** One library on one database, for one round. It opens with its workers stopped. */
public interface Contender {

    /** Adds to the backlog in the library's fastest way. */
    void load(List<Order> orders);

    /** Adds to the backlog, dealing the messages out over ordering keys in turn. */
    default void loadKeyed(List<Order> orders, int keys) {
        throw new UnsupportedOperationException(getClass().getSimpleName() + " has no ordering keys");
    }

    /** Runs a business transaction with one send, and returns the {@link Tally#now() time} when its commit began. */
    long place(Order order);

    void startWorkers();

    void close();
}
