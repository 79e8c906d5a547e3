package dev.txqueue.internal.broker;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** A connection for reading from a broker. After an exception it is of no more use. */
public interface RecordReader extends AutoCloseable {

    /** Opens readers of one topic or queue. */
    @FunctionalInterface
    interface Connector {

        /** @param positions reads from the database the latest {@link Batch#positions} of each source */
        RecordReader connect(Supplier<Map<String, String>> positions) throws Exception;
    }

    /**
     * What is to be stored in one transaction.
     *
     * @param records in the broker's order
     * @param positions how far they reach in each partition or stream, in the reader's own terms
     */
    record Batch(List<IncomingRecord> records, Map<String, String> positions) {

        public static final Batch EMPTY = new Batch(List.of(), Map.of());

        public boolean isEmpty() {
            return records.isEmpty() && positions.isEmpty();
        }
    }

    /** The next records, or none if none comes within the wait. */
    Batch poll(Duration wait) throws IOException, InterruptedException;

    /** Tells the broker that all the records so far are stored. */
    void acknowledge() throws IOException;

    @Override
    void close();
}
