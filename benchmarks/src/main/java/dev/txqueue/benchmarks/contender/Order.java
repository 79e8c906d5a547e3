package dev.txqueue.benchmarks.contender;

/** The payload: 200 bytes of JSON. */
public record Order(long number, String customer, String product, int quantity, String note) {

    /** Gives every number ten digits, and so every payload the same size. */
    private static final long FIRST_NUMBER = 1_000_000_000L;

    private static final String NOTE =
            "Please ring the bell twice and leave the parcel with the neighbour at number 124 if nobody is at home.";

    public static Order of(int index) {
        return new Order(
                FIRST_NUMBER + index, "customer-" + (1000 + index % 9000), "teapot-blue-xl", 1 + index % 9, NOTE);
    }

    public Order withNote(String other) {
        return new Order(number, customer, product, quantity, other);
    }

    public int index() {
        return (int) (number - FIRST_NUMBER);
    }
}
