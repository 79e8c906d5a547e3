package dev.txqueue.internal.broker;

/** The headers in which a message's own facts cross a broker. */
public final class BrokerHeaders {

    public static final String PREFIX = "txqueue-";

    public static final String ID = PREFIX + "id";
    public static final String TYPE = PREFIX + "type";

    /** The ordering key on RabbitMQ, which has no place of its own for one. */
    public static final String KEY = PREFIX + "key";

    public static final String EXPIRES_AT = PREFIX + "expires-at";
    public static final String AT_MOST_ONCE = PREFIX + "at-most-once";

    /** Set by the inbox on a record that has no value. */
    public static final String TOMBSTONE = PREFIX + "tombstone";

    /** Set by the inbox to the size of a record that is over the limit. */
    public static final String OVERSIZE = PREFIX + "oversize";

    private BrokerHeaders() {}
}
