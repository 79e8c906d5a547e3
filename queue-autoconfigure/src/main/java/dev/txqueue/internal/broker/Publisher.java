package dev.txqueue.internal.broker;

import dev.txqueue.internal.handler.UnavailableException;
import java.util.List;
import java.util.Map;

/** A connection for sending to a broker. Several threads use it at once. */
public interface Publisher extends AutoCloseable {

    /**
     * Sends the records and waits for the broker.
     *
     * @return by position, the failure of each record that was not confirmed. An {@link UnavailableException} is no
     *     fault of the record's; if it has a cause, this publisher is of no more use
     */
    Map<Integer, Throwable> publish(List<OutgoingRecord> records);

    @Override
    void close();
}
