package dev.txqueue.autoconfigure;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** Refuses a bare number for one of TxQueue's durations. Boot would read {@code lease-duration: 30} as milliseconds. */
final class UnitRequiredBindHandler extends AbstractBindHandler {

    private static final ConfigurationPropertyName PREFIX = ConfigurationPropertyName.of("txqueue");

    UnitRequiredBindHandler(BindHandler parent) {
        super(parent);
    }

    @Override
    public @Nullable Object onSuccess(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        ConfigurationProperty property = context.getConfigurationProperty();
        if (result instanceof Duration duration && property != null && PREFIX.isAncestorOf(name)) {
            String written = String.valueOf(property.getValue());
            Setting.check(
                    name.toString(),
                    written,
                    duration.isZero() || !written.matches("\\s*\\d+\\s*"),
                    "needs a unit, as in 30s");
        }
        return super.onSuccess(name, target, context, result);
    }
}
