package dev.txqueue;

/** Tells a handler to stop. Let it propagate: what becomes of the message depends on the reason. */
public class DeliveryStoppedException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    /** Why a delivery was stopped. */
    public enum Reason {
        /** The message ends. */
        CANCELLED,
        /** The attempt has failed. */
        TIMEOUT,
        /** The message goes back to the queue, with no attempt spent. */
        SHUTDOWN,
        /** Another node may have the message already. */
        LEASE_LOST
    }

    private final Reason reason;

    public DeliveryStoppedException(Reason reason) {
        super("The delivery was stopped: " + reason);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }
}
