package dev.txqueue.internal.listener;

import dev.txqueue.DeadLetter;
import dev.txqueue.Delivery;
import dev.txqueue.Workflow;
import dev.txqueue.internal.kotlin.KotlinFunctions;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.SynthesizingMethodParameter;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;
import org.springframework.util.StringValueResolver;

/** What each of a listener's parameters is for. Making one refuses a signature that cannot work. */
final class Signature {

    /** What one message offers to parameters. */
    record Bound(
            Delivery delivery,
            @Nullable Object payload,
            @Nullable DeadLetter letter) {}

    private final ListenerMethod listener;
    private final StringValueResolver values;
    private final List<Function<Bound, @Nullable Object>> arguments = new ArrayList<>();
    private @Nullable MethodParameter payload;
    private @Nullable ResolvableType payloadType;
    private int workflowIndex = -1;

    Signature(ListenerMethod listener, StringValueResolver values) {
        this.listener = listener;
        this.values = values;
        Method method = listener.method();
        if (List.of(method.getParameterTypes()).contains(Workflow.class)) {
            WorkflowDeclaration.check(listener);
        }
        // Kotlin puts a hyphen in the name of a function that has a value class in its signature.
        if (method.getName().contains("-")
                && KotlinDetector.isKotlinType(method.getDeclaringClass())
                && !KotlinDetector.isKotlinReflectPresent()) {
            throw listener.refused("has a value class, which Java's reflection does not show", "Add queue-kotlin");
        }
        int continuation = listener.suspends() ? 1 : 0;
        for (int i = 0; i < method.getParameterCount() - continuation; i++) {
            MethodParameter parameter =
                    new SynthesizingMethodParameter(method, i).withContainingClass(listener.beanType());
            parameter.initParameterNameDiscovery(new DefaultParameterNameDiscoverer());
            arguments.add(listener.isBatch() ? batchArgument(parameter) : argument(parameter));
        }
        if (listener.isBatch() && payload == null) {
            throw listener.refused("has a batchSize but no List of payloads", "Add a parameter such as List<Order>");
        }
        if (listener.isScheduled() && payload != null) {
            throw listener.refused("has a schedule and a payload", "A tick has no payload: remove that parameter");
        }
        Completion.check(listener);
    }

    @Nullable
    MethodParameter payloadParameter() {
        return payload;
    }

    /** The place of the {@link Workflow}, which each run fills in, or -1. */
    int workflowIndex() {
        return workflowIndex;
    }

    /** The type of one payload, if the method takes any. */
    @Nullable
    ResolvableType payloadType() {
        return payloadType;
    }

    /** One message's arguments. For a batch listener, each is an element of the list in that place. */
    @Nullable
    Object[] argumentsFor(Bound message) {
        @Nullable Object[] row = new Object[arguments.size()];
        for (int i = 0; i < row.length; i++) {
            row[i] = arguments.get(i).apply(message);
        }
        return row;
    }

    private Function<Bound, @Nullable Object> argument(MethodParameter parameter) {
        Class<?> type = parameter.getParameterType();
        Header header = parameter.getParameterAnnotation(Header.class);
        if (header != null) {
            HeaderArgument argument = new HeaderArgument(listener, parameter, header, values);
            return message -> argument.from(message.delivery().headers());
        }
        if (parameter.hasParameterAnnotation(Headers.class)) {
            if (type != Map.class) {
                throw listener.refused("has @Headers on a " + type.getSimpleName(), "Make it a Map<String, String>");
            }
            return message -> message.delivery().headers();
        }
        if (type == Delivery.class) {
            return Bound::delivery;
        }
        if (type == Workflow.class) {
            if (workflowIndex >= 0) {
                throw listener.refused("has more than one Workflow parameter", "Keep one");
            }
            workflowIndex = parameter.getParameterIndex();
            return message -> null;
        }
        if (type == DeadLetter.class && listener.deadLettersOf() != null) {
            return Bound::letter;
        }
        Class<?> valueClass = KotlinFunctions.valueClassOf(parameter);
        return payload(
                parameter,
                valueClass != null
                        ? ResolvableType.forClass(valueClass)
                        : ResolvableType.forMethodParameter(parameter));
    }

    private Function<Bound, @Nullable Object> batchArgument(MethodParameter parameter) {
        if (parameter.getParameterType() != List.class || parameter.hasParameterAnnotation(Header.class)) {
            throw listener.refused(
                    "has a batchSize, so it can take only a List of payloads and a List<Delivery>",
                    "Change its parameters, and read headers from each Delivery");
        }
        ResolvableType element = ResolvableType.forMethodParameter(parameter).getGeneric(0);
        if (element.resolve() == Workflow.class) {
            WorkflowDeclaration.check(listener);
        }
        return element.resolve() == Delivery.class ? Bound::delivery : payload(parameter, element);
    }

    private Function<Bound, @Nullable Object> payload(MethodParameter parameter, ResolvableType type) {
        if (payload != null) {
            throw listener.refused(
                    "has more than one payload parameter", "Keep one, and make the others a Delivery or a @Header");
        }
        payload = parameter;
        payloadType = type;
        return Bound::payload;
    }
}
