package dev.txqueue.internal.listener;

import dev.txqueue.internal.delivery.UndecodableException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.Nullness;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.format.support.DefaultFormattingConversionService;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.ValueConstants;
import org.springframework.util.StringValueResolver;

/** A {@code @Header} parameter. */
final class HeaderArgument {

    private static final ConversionService CONVERSIONS = new DefaultFormattingConversionService();
    private static final TypeDescriptor TEXT = TypeDescriptor.valueOf(String.class);

    private final String name;
    private final TypeDescriptor type;
    private final @Nullable String fallback;
    private final boolean required;

    HeaderArgument(ListenerMethod listener, MethodParameter parameter, Header header, StringValueResolver values) {
        String named =
                header.name().isEmpty() ? parameter.getParameterName() : values.resolveStringValue(header.name());
        if (named == null) {
            throw listener.refused("has a @Header without a name", "Name it, as in @Header(\"tenant\")");
        }
        name = named;
        type = new TypeDescriptor(parameter);
        fallback = header.defaultValue().equals(ValueConstants.DEFAULT_NONE)
                ? null
                : values.resolveStringValue(header.defaultValue());
        required = (header.required() && !parameter.isOptional()) || type.isPrimitive();
        if (fallback == null
                && !listener.suspends()
                && parameter.isOptional()
                && type.getType() != Optional.class
                && Nullness.forMethodParameter(parameter) == Nullness.NON_NULL) {
            throw listener.refused(
                    "has a Kotlin default value for the header '" + name + "', which only a suspend function gets",
                    "Give the @Header a defaultValue, or make the parameter nullable");
        }
        if (!CONVERSIONS.canConvert(TEXT, type)) {
            throw listener.refused(
                    "takes the header '" + name + "' as a " + type.getType().getSimpleName(),
                    "Headers are text: use a type that Spring can convert from a String");
        }
    }

    @Nullable
    Object from(Map<String, String> headers) {
        String value = headers.containsKey(name) ? headers.get(name) : fallback;
        if (value == null && required) {
            throw new UndecodableException("The header '" + name + "' is missing", null);
        }
        try {
            return CONVERSIONS.convert(value, TEXT, type);
        } catch (ConversionException e) {
            throw new UndecodableException(
                    "The header '" + name + "' is not a " + type.getType().getSimpleName(), e);
        }
    }
}
