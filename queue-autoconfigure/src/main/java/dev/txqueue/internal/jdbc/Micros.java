package dev.txqueue.internal.jdbc;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/** The store's unit of time. */
public final class Micros {

    private Micros() {}

    public static long of(Duration duration) {
        return TimeUnit.MICROSECONDS.convert(duration);
    }

    public static long of(Instant time) {
        return of(Duration.between(Instant.EPOCH, time));
    }

    public static Instant toInstant(long micros) {
        return Instant.EPOCH.plus(toDuration(micros));
    }

    public static Duration toDuration(long micros) {
        return Duration.of(micros, ChronoUnit.MICROS);
    }
}
