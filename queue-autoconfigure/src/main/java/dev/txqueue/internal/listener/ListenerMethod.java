package dev.txqueue.internal.listener;

import dev.txqueue.DeadLetterListener;
import dev.txqueue.Limits;
import dev.txqueue.QueueListener;
import dev.txqueue.Recurrence;
import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.store.DeadLetters;
import java.lang.reflect.Method;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.KotlinDetector;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/**
 * An annotated method, with its placeholders and expressions resolved.
 *
 * @param queue the queue that it leases from; for a dead-letter listener, that of the notices
 * @param deadLettersOf the queue whose dead letters it hears of, if it does
 */
record ListenerMethod(
        String beanName,
        Class<?> beanType,
        Method method,
        String queue,
        @Nullable String topic,
        int batchSize,
        @Nullable Recurrence schedule,
        boolean isScheduled,
        @Nullable String deadLettersOf,
        List<Class<? extends Throwable>> noRetryFor) {

    private static final int MAX_BATCH = 10_000;

    static ListenerMethod of(
            String beanName, Class<?> type, Method method, QueueListener listener, UnaryOperator<String> resolve) {
        String queue = Limits.destination("The queue's name", resolve.apply(listener.value()));
        String topic = listener.topic().isEmpty() ? null : Limits.destination("topic", resolve.apply(listener.topic()));
        long timings = Stream.of(listener.cron(), listener.fixedRate(), listener.fixedDelay())
                .filter(it -> !it.isEmpty())
                .count();
        boolean isScheduled = timings > 0;
        Assert.isTrue(timings <= 1, "cron, fixedRate and fixedDelay conflict: set one of them");
        Assert.isTrue(
                listener.batchSize() >= 0 && listener.batchSize() <= MAX_BATCH,
                "batchSize must be between 1 and " + MAX_BATCH);
        Assert.isTrue(!listener.cron().isEmpty() || listener.zone().isEmpty(), "zone needs cron");
        Assert.isTrue(
                !isScheduled || (topic == null && listener.batchSize() == 0),
                () -> timingName(listener) + " conflicts with topic and batchSize");
        Recurrence schedule = isScheduled ? recurrence(listener, resolve) : null;
        return new ListenerMethod(
                beanName,
                type,
                method,
                queue,
                topic,
                listener.batchSize(),
                schedule,
                isScheduled,
                null,
                List.of(listener.noRetryFor()));
    }

    static ListenerMethod of(
            String beanName, Class<?> type, Method method, DeadLetterListener listener, UnaryOperator<String> resolve) {
        String queue = Limits.destination("The queue's name", resolve.apply(listener.value()));
        String notices = DeadLetters.noticesOf(queue);
        return new ListenerMethod(beanName, type, method, notices, notices, 0, null, false, queue, List.of());
    }

    /** Null if it is switched off. */
    private static @Nullable Recurrence recurrence(QueueListener listener, UnaryOperator<String> resolve) {
        String timing = resolve.apply(listener.cron() + listener.fixedRate() + listener.fixedDelay())
                .strip();
        if (timing.equals("-")) {
            return null;
        } else if (!listener.cron().isEmpty()) {
            return Recurrence.cron(timing, zone(resolve.apply(listener.zone())));
        }
        Duration interval = duration(timingName(listener), timing);
        return listener.fixedRate().isEmpty() ? Recurrence.fixedDelay(interval) : Recurrence.fixedRate(interval);
    }

    private static String timingName(QueueListener listener) {
        return !listener.cron().isEmpty() ? "cron" : listener.fixedRate().isEmpty() ? "fixedDelay" : "fixedRate";
    }

    private static ZoneId zone(String zone) {
        try {
            return ZoneId.of(zone.isBlank() ? "UTC" : zone.strip());
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("zone '" + zone + "' is not a time zone such as Europe/Berlin", e);
        }
    }

    private static Duration duration(String what, String text) {
        String refusal = what + " '" + text + "' is not a duration with a unit, such as 30s";
        Assert.isTrue(!text.matches("[+-]?\\d*"), refusal);
        try {
            return DurationFormatterUtils.detectAndParse(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(refusal, e);
        }
    }

    /** Whether that is this method, or one that it overrides or that overrides it. */
    boolean isFor(Method other) {
        return AopUtils.getMostSpecificMethod(other, beanType).equals(BridgeMethodResolver.findBridgedMethod(method))
                || AopUtils.getMostSpecificMethod(method, other.getDeclaringClass())
                        .equals(other);
    }

    /** Whether it is a Kotlin suspend function, whose last parameter is its continuation. */
    boolean suspends() {
        return KotlinDetector.isSuspendingFunction(method);
    }

    boolean isBatch() {
        return batchSize > 0;
    }

    TxQueueSetupException refused(String problem, String fix) {
        return new TxQueueSetupException("The listener " + this + " " + problem + ".", fix + ".");
    }

    @Override
    public String toString() {
        return ClassUtils.getQualifiedMethodName(method, beanType);
    }
}
