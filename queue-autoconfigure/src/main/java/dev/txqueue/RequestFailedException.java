package dev.txqueue;

/** A request ended without a reply: it was cancelled or became a dead letter. */
public class RequestFailedException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    public RequestFailedException(String message) {
        super(message);
    }
}
