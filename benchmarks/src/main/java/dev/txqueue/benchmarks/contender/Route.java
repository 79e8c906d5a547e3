package dev.txqueue.benchmarks.contender;

/**
 * Where and how orders are sent. Anything but a plain send is TxQueue's alone.
 *
 * @param spread the number of keys, groups or subscribers over which the orders are dealt out in turn
 */
public record Route(String queue, Kind kind, int spread) {

    public static final String ORDERS = "orders";

    /** A spread that gives each order a key of its own. */
    public static final int EACH = Integer.MAX_VALUE;

    public static final Route PLAIN = to(ORDERS);

    public static Route to(String queue) {
        return new Route(queue, Kind.PLAIN, 1);
    }

    public Route by(Kind how) {
        return by(how, EACH);
    }

    public Route by(Kind how, int over) {
        return new Route(queue, how, over);
    }

    public enum Kind {
        /** Nothing is sent. */
        NOTHING,
        PLAIN,
        ORDERING_KEY,
        GROUP,
        DEDUP_KEY,
        DEBOUNCE,
        /** With a time to live that is over at once. */
        EXPIRED,
        /** With 5 MB of text that does not compress. */
        LARGE,
        /** To each subscriber of the topic of the queue's name, in turn. */
        DEALT,
        /** Through the HTTP API, as many to a request as the spread says. */
        HTTP,
        /** To the topic of the queue's name. In a backlog, each copy counts as a message. */
        PUBLISH,
        /** By the database function. */
        SQL,
        /** The order counts as handled when its reply arrives. */
        REQUEST,
        /** To the workflow that has the order's dedup key. */
        SIGNAL
    }
}
