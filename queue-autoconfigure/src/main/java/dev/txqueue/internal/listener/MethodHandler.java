package dev.txqueue.internal.listener;

import static java.util.Objects.requireNonNull;

import dev.txqueue.DeadLetter;
import dev.txqueue.Delivery;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.delivery.Handler;
import dev.txqueue.internal.delivery.UndecodableException;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.store.admin.Inspection;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodParameter;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.util.ReflectionUtils;

/** A listener method as a {@link Handler}. It calls the bean's proxy, so the method's other advice applies. */
final class MethodHandler implements Handler {

    private static final Logger log = LoggerFactory.getLogger(MethodHandler.class);

    private final Declaration listener;
    private final Store store;
    private final Signature signature;
    private final @Nullable PayloadReader payloads;
    private final @Nullable TransactionOperations transaction;
    private final Supplier<Object> bean;
    private final Method method;

    MethodHandler(Declaration listener, ListenerContext context) {
        this.listener = listener;
        this.store = context.store();
        this.signature = new Signature(listener);
        MethodParameter parameter = signature.payloadParameter();
        this.payloads = parameter == null
                ? null
                : new PayloadReader(listener, parameter, requireNonNull(signature.payloadType()), context);
        this.transaction = ListenerTransaction.of(listener, context);

        ConfigurableListableBeanFactory beans = context.beans();
        Object first = beans.getBean(listener.beanName());
        this.bean = beans.isSingleton(listener.beanName()) ? () -> first : () -> beans.getBean(listener.beanName());
        this.method = invocable(listener, first);
    }

    Declaration declaration() {
        return listener;
    }

    @Nullable
    PayloadReader payloads() {
        return payloads;
    }

    @Override
    public int batchSize() {
        return listener.batchSize();
    }

    @Override
    public @Nullable TransactionOperations transaction() {
        return transaction;
    }

    @Override
    public @Nullable Object bind(Delivery delivery, StoredMessage message) {
        Encoded payload = message.payload();
        return listener.deadLettersOf() == null ? arguments(delivery, payload, null) : bindNotice(delivery, payload);
    }

    @Override
    public @Nullable Object invoke(List<Object> bound, List<Delivery> deliveries) throws Throwable {
        try {
            return method.invoke(bean.get(), listener.isBatch() ? columns(bound) : (Object[]) bound.get(0));
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    private Object arguments(Delivery delivery, Encoded payload, @Nullable DeadLetter letter) {
        Object value = payloads == null ? null : payloads.read(delivery.type(), payload);
        return signature.argumentsFor(new Signature.Bound(delivery, value, letter));
    }

    /** Nothing is left to tell of a letter that has been redriven or discarded since. */
    private @Nullable Object bindNotice(Delivery delivery, Encoded notice) {
        long id = Long.parseLong(notice.text());
        Inspection.Letter found = store.side()
                .transact(session -> store.inspection().deadLetter(session, id))
                .orElse(null);
        try {
            return found == null ? null : arguments(delivery, found.payload(), found.letter());
        } catch (UndecodableException e) {
            log.warn(
                    "Dead letter {} does not fit the parameters of {}. To hear of it, take a String or no payload.",
                    id,
                    listener);
            return null;
        }
    }

    /** Turns each message's arguments into one list for each parameter. */
    private Object[] columns(List<Object> rows) {
        return IntStream.range(0, method.getParameterCount())
                .mapToObj(column ->
                        rows.stream().map(row -> ((Object[]) row)[column]).collect(Collectors.toList()))
                .toArray();
    }

    private static Method invocable(Declaration listener, Object bean) {
        int modifiers = listener.method().getModifiers();
        if (AopUtils.isCglibProxy(bean) && (Modifier.isFinal(modifiers) || Modifier.isPrivate(modifiers))) {
            throw listener.refused("is final or private, so its bean's proxy cannot call it", "Remove that modifier");
        }
        try {
            Method method = AopUtils.selectInvocableMethod(listener.method(), bean.getClass());
            ReflectionUtils.makeAccessible(method);
            return method;
        } catch (IllegalStateException e) {
            throw listener.refused(
                    "is not on any interface of its bean's proxy", "Declare it there, or proxy the class");
        }
    }
}
