package dev.txqueue.autoconfigure.settings;

import dev.txqueue.TxQueueSetupException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Finds the application's broker beans. It names none of their types, which may be missing from the class path. */
public final class BrokerClients {

    private final ApplicationContext context;
    private final List<SingletonSupplier<?>> wanted = new ArrayList<>();

    public BrokerClients(ApplicationContext context) {
        this.context = context;
    }

    KafkaClient kafka(String setting) {
        require("org.springframework.kafka.core.ProducerFactory", setting, "Spring Kafka", KafkaClient.ADVICE);
        return new KafkaClient(this, setting);
    }

    RabbitClient rabbit(String setting) {
        require(
                "org.springframework.amqp.rabbit.connection.ConnectionFactory",
                setting,
                "Spring AMQP's RabbitMQ client",
                RabbitClient.ADVICE);
        return new RabbitClient(this, setting);
    }

    @Nullable
    String applicationName() {
        return Setting.text(context.getEnvironment().getProperty("spring.application.name"));
    }

    /** The bean is looked up late, since it may itself depend on the outbox. */
    <T> Supplier<T> bean(Class<T> type, String setting, String advice) {
        SingletonSupplier<T> bean = SingletonSupplier.of(() -> {
            T found = context.getBeanProvider(type).getIfUnique();
            if (found == null) {
                int count = context.getBeanNamesForType(type).length;
                throw new TxQueueSetupException(
                        "%s needs one bean of the type %s, but there are %d.".formatted(setting, type.getName(), count),
                        count == 0 ? advice : "Mark one of them @Primary.");
            }
            return found;
        });
        wanted.add(bean);
        return bean::obtain;
    }

    /** Stops start-up unless every bean that was asked for exists. */
    public void checkBeans() {
        wanted.forEach(SingletonSupplier::obtain);
    }

    private void require(String className, String setting, String client, String advice) {
        if (!ClassUtils.isPresent(className, context.getClassLoader())) {
            throw new TxQueueSetupException(setting + " needs " + client + ", which is not on the class path.", advice);
        }
    }
}
