package dev.txqueue;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message on its way through the {@link SendInterceptor}s. */
public interface OutgoingMessage {

    /** The name of the queue or topic. */
    String destination();

    boolean isTopic();

    @Nullable
    String type();

    Object payload();

    /** The headers so far, read-only. */
    Map<String, String> headers();

    /** Adds or replaces a header. */
    void header(String name, String value);
}
