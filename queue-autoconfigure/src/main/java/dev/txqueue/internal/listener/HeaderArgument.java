package dev.txqueue.internal.listener;

import dev.txqueue.internal.handler.UndecodableException;
import dev.txqueue.internal.kotlin.KotlinFunctions;
import dev.txqueue.internal.kotlin.ValueClasses;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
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
    private final @Nullable Class<?> valueClass;
    private final boolean hasDefault;
    private final boolean required;

    HeaderArgument(ListenerMethod listener, MethodParameter parameter, Header header, StringValueResolver values) {
        String named =
                header.name().isEmpty() ? parameter.getParameterName() : values.resolveStringValue(header.name());
        if (named == null) {
            throw listener.refused("has a @Header without a name", "Name it, as in @Header(\"tenant\")");
        }
        name = named;
        valueClass = KotlinFunctions.valueClassOf(parameter);
        type = valueClass == null
                ? new TypeDescriptor(parameter)
                : TypeDescriptor.valueOf(ValueClasses.wrappedBy(valueClass));
        fallback = header.defaultValue().equals(ValueConstants.DEFAULT_NONE)
                ? null
                : values.resolveStringValue(header.defaultValue());
        hasDefault = KotlinFunctions.hasDefault(parameter);
        required = !hasDefault
                && ((header.required() && !parameter.isOptional())
                        || parameter.getParameterType().isPrimitive());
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
        if (value == null && (hasDefault || valueClass != null)) {
            return null;
        }
        try {
            Object converted = CONVERSIONS.convert(value, TEXT, type);
            return valueClass == null || converted == null ? converted : ValueClasses.wrap(valueClass, converted);
        } catch (ConversionException | IllegalArgumentException | IllegalStateException e) {
            throw new UndecodableException(
                    "The header '" + name + "' is not a "
                            + (valueClass != null ? valueClass : type.getType()).getSimpleName(),
                    e);
        }
    }
}
