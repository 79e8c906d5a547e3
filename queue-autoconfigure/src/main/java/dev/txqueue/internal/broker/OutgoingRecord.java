package dev.txqueue.internal.broker;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message as it goes to a broker.
 *
 * @param headers the sender's, and those of {@link BrokerHeaders}
 * @param isJson false only for a payload that was sent as bytes
 */
@SuppressWarnings("ArrayRecordComponent")
public record OutgoingRecord(
        String id,
        @Nullable String type,
        @Nullable String key,
        Map<String, String> headers,
        byte[] body,
        boolean isJson) {

    /** A new map of all the headers with which it goes there. */
    public Map<String, String> headersFor(String destination) {
        Map<String, String> all = new LinkedHashMap<>(headers);
        all.put(BrokerHeaders.ID_SCOPE, BrokerHeaders.idScope(destination, body));
        return all;
    }
}
