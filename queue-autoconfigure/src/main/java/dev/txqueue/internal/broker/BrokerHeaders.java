package dev.txqueue.internal.broker;

import java.nio.charset.StandardCharsets;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The headers in which a message's own facts cross a broker. */
public final class BrokerHeaders {

    public static final String PREFIX = "txqueue-";

    public static final String ID = PREFIX + "id";

    /** Ties the id to one body and destination, since programs copy headers to the records that they derive. */
    public static final String ID_SCOPE = PREFIX + "id-scope";

    public static final String TYPE = PREFIX + "type";

    /** The ordering key on RabbitMQ, which has no place of its own for one. */
    public static final String KEY = PREFIX + "key";

    public static final String EXPIRES_AT = PREFIX + "expires-at";
    public static final String AT_MOST_ONCE = PREFIX + "at-most-once";

    /** Set by the inbox on a record that has no value. */
    public static final String TOMBSTONE = PREFIX + "tombstone";

    /** Set by the inbox to the size of a record that is over the limit. */
    public static final String OVERSIZE = PREFIX + "oversize";

    private BrokerHeaders() {}

    /** The value of {@link #ID_SCOPE}: a checksum of where a record was sent, and of its body. */
    public static String idScope(String destination, byte @Nullable [] body) {
        CRC32C checksum = new CRC32C();
        checksum.update(destination.getBytes(StandardCharsets.UTF_8));
        if (body != null) {
            checksum.update(body);
        }
        return Long.toHexString(checksum.getValue());
    }
}
