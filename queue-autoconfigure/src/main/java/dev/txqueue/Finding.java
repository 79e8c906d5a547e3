package dev.txqueue;

import org.jspecify.annotations.Nullable;

/**
 * Something that needs an operator.
 *
 * @param queue the queue that it is about, if any
 * @param text what is wrong and what to do. It may name a key, and holds no payload, header or error
 * @param error what the database, the broker or a driver said, if anything. It may quote a row, and so a payload
 */
public record Finding(
        Kind kind,
        @Nullable String queue,
        String text,
        @Nullable String error) {

    public Finding(Kind kind, @Nullable String queue, String text) {
        this(kind, queue, text, null);
    }

    /** The gravest first. */
    public enum Kind {
        DATABASE_DOWN(true),
        DATABASE_READ_ONLY(true),
        /** The poller, sweeper or lease keeper is stuck or keeps failing, although the database answers. */
        STALLED_WORKER(true),
        /** The database refuses this node more connections. It works on with those that it has, if any. */
        CONNECTION_LIMIT(false),
        /** This node's relay of a queue cannot send to its broker. The messages wait, and sending goes on. */
        STALLED_RELAY(false),
        /** This node's inbox of a queue cannot read from its broker, or store what it has read. The records wait there. */
        STALLED_INBOX(false),
        /** A listener on this node runs on after its timeout, and keeps a thread. */
        ABANDONED_DELIVERY(false),
        NO_LISTENER(false),
        HELD_KEY(false),
        ABANDONED_SUBSCRIPTION(false),
        /** On PostgreSQL, something keeps vacuum from removing handled messages. */
        OLD_TRANSACTION(false);

        private final boolean outage;

        Kind(boolean outage) {
            this.outage = outage;
        }

        /** Whether this node cannot do its work, which turns its health DOWN. */
        public boolean isOutage() {
            return outage;
        }
    }
}
