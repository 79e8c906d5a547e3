package dev.txqueue.benchmarks.contender;

/** What a node does with a message. */
public enum Listener {
    /** The node only sends. */
    NONE,
    EMPTY,
    /** Empty, in a web application that an operator watches. TxQueue only. */
    WATCHED,
    /** The same, with a tracer. */
    TRACED,
    INSERT,
    /** The insert and the ack are one commit. TxQueue only. */
    INSERT_IN_TRANSACTION,
    /** A batch's inserts and acks are one commit. TxQueue and bare JDBC only. */
    INSERT_BATCH,
    /** It is sent on to Kafka. TxQueue only. */
    RELAY,
    /** One empty listener on each of {@link Setup#IDLE_QUEUES} queues. */
    MANY_QUEUES,
    /** One empty listener on each of {@link Setup#SUBSCRIBERS} queues, all on one topic. TxQueue only, as are the rest. */
    SUBSCRIBERS,
    /** Empty, beside those subscribers. */
    NEIGHBOURS,
    /** Empty, beside the listeners of {@link Queues}. */
    FEATURES,
    /** It takes 10 ms. */
    SLOW,
    FAIL,
    RETRY_LATER,
    DEAD_LETTER,
    /** No listener: threads receive 100 at a time and ack them. */
    RECEIVER,
    /** The same through the HTTP API. */
    HTTP_BATCH,
    /** Threads receive one at a time through the HTTP API, and ack it. */
    HTTP;

    public boolean receivesByHand() {
        return this == RECEIVER || servesHttp();
    }

    public boolean servesHttp() {
        return this == HTTP || this == HTTP_BATCH;
    }

    public boolean acks() {
        return this != FAIL && this != RETRY_LATER && this != DEAD_LETTER;
    }

    public boolean inserts() {
        return this == INSERT || isExactlyOnce();
    }

    public boolean isExactlyOnce() {
        return this == INSERT_IN_TRANSACTION || this == INSERT_BATCH;
    }
}
