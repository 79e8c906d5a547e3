package dev.txqueue.sample;

record Order(long id, String product, int quantity, long totalCents, Status status) {

    enum Status {
        PLACED,
        PAYMENT_FAILED,
        PAID,
        CANCELLED
    }
}
