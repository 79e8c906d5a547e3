package dev.txqueue.autoconfigure.settings;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** Where Boot would misread TxQueue's settings. */
public final class SettingsBindHandler extends AbstractBindHandler {

    private static final ConfigurationPropertyName PREFIX = ConfigurationPropertyName.of("txqueue");

    public SettingsBindHandler(BindHandler parent) {
        super(parent);
    }

    /** Refuses a bare number for a duration. Boot would read {@code lease-duration: 30} as milliseconds. */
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

    /** A key with no value, such as {@code timeout:}, is not set. Boot would refuse it as an unknown key. */
    @Override
    public void onFinish(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, @Nullable Object result)
            throws Exception {
        if (PREFIX.isAncestorOf(name) && isEmpty(name, context)) {
            super.onSuccess(name, target, context, "");
        }
        super.onFinish(name, target, context, result);
    }

    private static boolean isEmpty(ConfigurationPropertyName name, BindContext context) {
        return ""
                .equals(context.getBinder()
                        .bind(name, Bindable.of(String.class))
                        .orElse(null));
    }
}
