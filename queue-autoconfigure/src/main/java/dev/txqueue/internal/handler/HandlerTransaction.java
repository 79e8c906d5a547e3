package dev.txqueue.internal.handler;

import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionOperations;

/** The transaction that a handler's writes share with its ack. It begins somewhere within the handler's advice. */
public interface HandlerTransaction {

    /** Runs the call, and hands the rest of it to {@code boundary} each time it gets to where the transaction begins. */
    @Nullable
    Object run(Call call, Boundary boundary) throws Throwable;

    /** A handler's call, or what remains of it. */
    @FunctionalInterface
    interface Call {

        @Nullable
        Object proceed() throws Throwable;
    }

    /** Runs the rest of a call in the transaction, and ends that. */
    @FunctionalInterface
    interface Boundary {

        @Nullable
        Object around(TransactionOperations transaction, Call rest) throws Throwable;
    }
}
