package dev.txqueue.sample;

final class UnavailableProductException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    UnavailableProductException(String message) {
        super(message);
    }
}
