package dev.txqueue;

/** A bean that sees each message on the sending thread, usually to copy context into headers. Beans run in order. */
@FunctionalInterface
public interface SendInterceptor {

    /** Throwing refuses the send. */
    void beforeSend(OutgoingMessage message);
}
