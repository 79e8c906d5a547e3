package dev.txqueue.internal.listener;

import dev.txqueue.DeadLetterListener;
import dev.txqueue.Limits;
import dev.txqueue.QueueListener;
import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.schedule.CronSchedule;
import dev.txqueue.internal.store.DeadLetters;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.KotlinDetector;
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
        @Nullable CronSchedule schedule,
        boolean isCron,
        @Nullable String deadLettersOf,
        List<Class<? extends Throwable>> noRetryFor) {

    private static final int MAX_BATCH = 10_000;

    static ListenerMethod of(
            String beanName, Class<?> type, Method method, QueueListener listener, UnaryOperator<String> resolve) {
        String queue = Limits.destination("The queue's name", resolve.apply(listener.value()));
        String topic = listener.topic().isEmpty() ? null : Limits.destination("topic", resolve.apply(listener.topic()));
        boolean isCron = !listener.cron().isEmpty();
        Assert.isTrue(
                listener.batchSize() >= 0 && listener.batchSize() <= MAX_BATCH,
                "batchSize must be between 1 and " + MAX_BATCH);
        Assert.isTrue(isCron || listener.zone().isEmpty(), "zone needs cron");
        Assert.isTrue(
                !isCron || (topic == null && listener.batchSize() == 0), "cron conflicts with topic and batchSize");
        String cron = resolve.apply(listener.cron()).strip();
        CronSchedule schedule =
                !isCron || cron.equals("-") ? null : CronSchedule.of(queue, cron, resolve.apply(listener.zone()));
        return new ListenerMethod(
                beanName,
                type,
                method,
                queue,
                topic,
                listener.batchSize(),
                schedule,
                isCron,
                null,
                List.of(listener.noRetryFor()));
    }

    static ListenerMethod of(
            String beanName, Class<?> type, Method method, DeadLetterListener listener, UnaryOperator<String> resolve) {
        String queue = Limits.destination("The queue's name", resolve.apply(listener.value()));
        String notices = DeadLetters.noticesOf(queue);
        return new ListenerMethod(beanName, type, method, notices, notices, 0, null, false, queue, List.of());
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
