package dev.txqueue.internal.event;

import dev.txqueue.Destination;
import dev.txqueue.Limits;
import dev.txqueue.Outbox;
import dev.txqueue.Priority;
import dev.txqueue.PublishTo;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.springframework.beans.BeansException;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.expression.ExpressionParser;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.util.Assert;
import org.springframework.util.StringValueResolver;

/** Where one class of events goes, and with which options: its {@link PublishTo}, parsed. */
final class EventRoute {

    private static final ExpressionParser PARSER = new SpelExpressionParser();

    /** @param setter gives a destination the expression's value */
    private record Option(String name, Expression expression, BiFunction<Destination, Object, Destination> setter) {}

    /** Without a value these would silently lose order or dedup. */
    private static final Set<String> NEVER_NULL = Set.of("orderingKey", "group", "dedupKey");

    private final Class<?> type;
    private final String topic;
    private final List<Option> options = new ArrayList<>();

    EventRoute(Class<?> type, PublishTo annotation, StringValueResolver values) {
        this.type = type;
        try {
            String name = values.resolveStringValue(annotation.value());
            Assert.isTrue(name != null && !name.contains("${"), "it has no value");
            this.topic = Limits.destination("The topic's name", name);
        } catch (IllegalArgumentException | BeansException e) {
            throw refused("value", annotation.value(), e);
        }
        add("orderingKey", annotation.orderingKey(), (to, value) -> to.orderingKey(value.toString()));
        add("group", annotation.group(), (to, value) -> to.group(value.toString()));
        add("dedupKey", annotation.dedupKey(), (to, value) -> to.dedupKey(value.toString()));
        add("delay", annotation.delay(), (to, value) -> to.delay(duration(value)));
        add("at", annotation.at(), (to, value) -> to.at(Instant.from(as(TemporalAccessor.class, value))));
        add("ttl", annotation.ttl(), (to, value) -> to.ttl(duration(value)));
        add(
                "priority",
                annotation.priority(),
                (to, value) ->
                        to.priority(value instanceof String name ? Priority.valueOf(name) : as(Priority.class, value)));
        add("headers", annotation.headers(), (to, value) -> withHeaders(to, as(Map.class, value)));
    }

    Destination destinationOf(Object event, Outbox outbox, EvaluationContext context) {
        Destination destination = outbox.topic(topic);
        for (Option option : options) {
            try {
                Object value = option.expression().getValue(context, event);
                Assert.isTrue(value != null || !NEVER_NULL.contains(option.name()), "it gave null");
                destination = value == null ? destination : option.setter().apply(destination, value);
            } catch (RuntimeException e) {
                throw refused(option.name(), option.expression().getExpressionString(), e);
            }
        }
        return destination;
    }

    private void add(String name, String expression, BiFunction<Destination, Object, Destination> setter) {
        try {
            if (!expression.isEmpty()) {
                options.add(new Option(name, PARSER.parseExpression(expression), setter));
            }
        } catch (ParseException | IllegalArgumentException e) {
            throw refused(name, expression, e);
        }
    }

    private IllegalArgumentException refused(String attribute, String text, Exception cause) {
        return new IllegalArgumentException(
                "The @PublishTo of %s cannot use %s = \"%s\": %s"
                        .formatted(type.getName(), attribute, text, cause.getMessage()),
                cause);
    }

    private static Destination withHeaders(Destination destination, Map<?, ?> headers) {
        Destination result = destination;
        for (Map.Entry<?, ?> header : headers.entrySet()) {
            if (header.getValue() != null) {
                result = result.header(
                        String.valueOf(header.getKey()), header.getValue().toString());
            }
        }
        return result;
    }

    /** A bare number is refused, since it names no unit. */
    private static Duration duration(Object value) {
        return value instanceof String text ? DurationFormatterUtils.detectAndParse(text) : as(Duration.class, value);
    }

    private static <T> T as(Class<T> wanted, Object value) {
        Assert.isTrue(
                wanted.isInstance(value),
                () -> "it gave a " + value.getClass().getName() + ", not a " + wanted.getSimpleName());
        return wanted.cast(value);
    }
}
