package dev.txqueue.internal.listener;

import static java.util.Objects.requireNonNull;

import dev.txqueue.DeadLetter;
import dev.txqueue.Delivery;
import dev.txqueue.internal.delivery.MessageView;
import dev.txqueue.internal.handler.Handler;
import dev.txqueue.internal.handler.HandlerTransaction;
import dev.txqueue.internal.handler.UndecodableException;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.store.admin.Inspection;
import dev.txqueue.internal.workflow.WorkflowRunner;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A listener method as a {@link Handler}. */
final class MethodHandler implements Handler {

    private static final Logger log = LoggerFactory.getLogger(MethodHandler.class);

    private final ListenerMethod listener;
    private final Signature signature;
    private final @Nullable PayloadReader payloads;
    private final ListenerBean bean;
    private final @Nullable HandlerTransaction transaction;
    private final LongFunction<Optional<Inspection.Letter>> deadLetters;
    private final WorkflowRunner workflows;

    MethodHandler(
            ListenerMethod listener,
            Signature signature,
            @Nullable PayloadReader payloads,
            ListenerBean bean,
            @Nullable HandlerTransaction transaction,
            LongFunction<Optional<Inspection.Letter>> deadLetters,
            WorkflowRunner workflows) {
        this.workflows = workflows;
        this.listener = listener;
        this.signature = signature;
        this.payloads = payloads;
        this.bean = bean;
        this.transaction = transaction;
        this.deadLetters = deadLetters;
    }

    ListenerMethod declaration() {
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
    public @Nullable HandlerTransaction transaction() {
        return transaction;
    }

    @Override
    public List<Class<? extends Throwable>> noRetryFor() {
        return listener.noRetryFor();
    }

    @Override
    public @Nullable Object bind(Delivery delivery, StoredMessage message) {
        return listener.deadLettersOf() == null
                ? arguments(delivery, message.sourceType(), message.payload(), null)
                : bindNotice(delivery, message);
    }

    @Override
    public @Nullable Object invoke(List<Object> bound, List<Delivery> deliveries) throws Throwable {
        if (signature.workflowIndex() >= 0) {
            return runWorkflow((Object[]) bound.get(0), deliveries.get(0));
        }
        return bean.invoke(listener.isBatch() ? columns(bound) : (Object[]) bound.get(0));
    }

    /** A second run in one delivery gets the payload anew, since the first may have changed it. */
    private @Nullable Object runWorkflow(Object[] bound, Delivery delivery) throws Throwable {
        int index = signature.workflowIndex();
        return workflows.run(delivery, workflow -> {
            Object[] arguments = bound[index] == null
                    ? bound
                    : (Object[]) requireNonNull(bind(delivery, ((MessageView) delivery).message));
            arguments[index] = workflow;
            return bean.invoke(arguments);
        });
    }

    private Object arguments(
            Delivery delivery, @Nullable String sourceType, Encoded payload, @Nullable DeadLetter letter) {
        Object value = payloads == null ? null : payloads.read(delivery.type(), sourceType, payload);
        return signature.argumentsFor(new Signature.Bound(delivery, value, letter));
    }

    /** Nothing is left to tell of a letter that has been redriven or discarded since. */
    private @Nullable Object bindNotice(Delivery delivery, StoredMessage notice) {
        long id = Long.parseLong(notice.payload().text());
        Inspection.Letter found = deadLetters.apply(id).orElse(null);
        try {
            return found == null ? null : arguments(delivery, notice.sourceType(), found.payload(), found.letter());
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
        return IntStream.range(0, ((Object[]) rows.get(0)).length)
                .mapToObj(column ->
                        rows.stream().map(row -> ((Object[]) row)[column]).collect(Collectors.toList()))
                .toArray();
    }
}
