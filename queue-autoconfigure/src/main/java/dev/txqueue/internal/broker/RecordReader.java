package dev.txqueue.internal.broker;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** A connection for reading from a broker. After an exception it is of no more use. */
public interface RecordReader extends AutoCloseable {

    /** The next records in the broker's order, or none if none comes within the wait. */
    List<IncomingRecord> poll(Duration wait) throws IOException, InterruptedException;

    /** Tells the broker that all the records so far are stored. */
    void acknowledge() throws IOException;

    @Override
    void close();
}
