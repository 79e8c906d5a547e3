package dev.txqueue.internal.listener;

import dev.txqueue.internal.handler.UndecodableException;
import jakarta.validation.Validation;
import jakarta.validation.ValidationException;
import jakarta.validation.Validator;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.springframework.beans.factory.BeanFactory;

/** Bean Validation of payloads. It is loaded only for a parameter that asks for it. */
final class PayloadValidation implements Consumer<Object> {

    private final Validator validator;
    private final Class<?>[] groups;

    PayloadValidation(ListenerMethod listener, BeanFactory beans, Class<?>[] groups) {
        try {
            this.validator = beans.getBeanProvider(Validator.class)
                    .getIfUnique(() -> Validation.buildDefaultValidatorFactory().getValidator());
        } catch (ValidationException e) {
            throw listener.refused(
                    "has a @Valid payload, but there is no validator", "Add spring-boot-starter-validation");
        }
        this.groups = groups;
    }

    @Override
    public void accept(Object payload) {
        Collection<?> values = payload instanceof Collection<?> list ? list : List.of(payload);
        String violations = values.stream()
                .filter(Objects::nonNull)
                .flatMap(value -> validator.validate(value, groups).stream())
                .map(violation -> violation.getPropertyPath() + " " + violation.getMessage())
                .sorted()
                .collect(Collectors.joining("; "));
        if (!violations.isEmpty()) {
            throw new UndecodableException("The payload is not valid: " + violations, null);
        }
    }
}
