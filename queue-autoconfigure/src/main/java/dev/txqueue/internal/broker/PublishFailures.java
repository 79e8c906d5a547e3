package dev.txqueue.internal.broker;

import dev.txqueue.internal.handler.UnavailableException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The failures of a {@link Publisher}. */
public final class PublishFailures {

    private PublishFailures() {}

    /** The broker has taken none of the records. */
    public static Map<Integer, Throwable> all(int records, @Nullable Throwable cause) {
        Throwable unavailable = new UnavailableException(cause);
        return IntStream.range(0, records).boxed().collect(Collectors.toMap(i -> i, i -> unavailable));
    }

    public static TimeoutException silence(Duration timeout) {
        return new TimeoutException("The broker confirmed nothing for " + timeout.toMillis() + " ms");
    }
}
