package dev.txqueue.autoconfigure;

import dev.txqueue.Outbox;
import dev.txqueue.internal.event.PublishToListener;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.function.SingletonSupplier;

/** Spring's application events as messages. */
@Configuration(proxyBeanMethods = false)
class EventConfiguration {

    @Bean
    PublishToListener txQueuePublishToListener(ConfigurableApplicationContext context, ObjectProvider<Outbox> outbox) {
        return new PublishToListener(context, SingletonSupplier.<Outbox>of(() -> outbox.getObject())::obtain);
    }
}
