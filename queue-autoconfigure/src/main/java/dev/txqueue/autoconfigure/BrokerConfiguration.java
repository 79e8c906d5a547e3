package dev.txqueue.autoconfigure;

import dev.txqueue.autoconfigure.settings.BrokerClients;
import dev.txqueue.autoconfigure.settings.TxQueueProperties;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.broker.rabbit.AmqpLimits;
import dev.txqueue.internal.inbox.InboxSettings;
import dev.txqueue.internal.inbox.Inboxes;
import dev.txqueue.internal.inbox.OversizeGuard;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.relay.RelaySettings;
import dev.txqueue.internal.relay.Relays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.DependsOn;
import org.springframework.core.annotation.Order;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** The relays and inboxes. Without settings for any, nothing here touches a broker's client or the database. */
@Configuration(proxyBeanMethods = false)
class BrokerConfiguration {

    @Bean
    BrokerClients txQueueBrokerClients(ApplicationContext context) {
        return new BrokerClients(context);
    }

    @Bean
    Relays txQueueRelays(
            TxQueueProperties properties, BrokerClients clients, Store store, Codecs codecs, QueuePolicies policies) {
        List<RelaySettings> relays = properties.relay().entrySet().stream()
                .map(relay -> relay.getValue()
                        .settings(
                                relay.getKey(),
                                clients,
                                properties.maxPayloadSize().toBytes()))
                .toList();
        return new Relays(
                relays,
                store.side(),
                store.subscriptions(),
                codecs,
                policies,
                properties.worker().enabled());
    }

    @Bean
    Inboxes txQueueInboxes(TxQueueProperties properties, BrokerClients clients, Store store, Codecs codecs) {
        List<InboxSettings> settings = properties.inbox().entrySet().stream()
                .map(inbox -> inbox.getValue().settings(inbox.getKey(), clients))
                .toList();
        return new Inboxes(properties.worker().enabled() ? settings : List.of(), store.side(), store.sender(), codecs);
    }

    @Bean
    @Conditional(OnInbox.class)
    OversizeGuard txQueueOversizeGuard(TxQueueProperties properties) {
        return new OversizeGuard(
                properties.inbox().keySet(), properties.maxPayloadSize().toBytes());
    }

    /** Last, so that it sees the headers that other interceptors add. */
    @Bean
    @Order
    @Conditional(OnRelay.class)
    AmqpLimits txQueueAmqpLimits(TxQueueProperties properties) {
        Set<String> queues = new HashSet<>();
        Set<String> topics = new HashSet<>();
        properties.relay().forEach((queue, relay) -> {
            if (relay.goesToRabbit()) {
                queues.add(queue);
                Optional.ofNullable(relay.topic()).ifPresent(topics::add);
            }
        });
        return new AmqpLimits(queues, topics);
    }

    @Bean
    @DependsOn({"txQueueRelays", "txQueueInboxes"})
    SmartInitializingSingleton txQueueBrokerCheck(BrokerClients clients) {
        return clients::checkBeans;
    }

    /** Keeps an interceptor out of an application that has no settings under a prefix. */
    private abstract static class OnSettings implements Condition {

        private final String prefix;

        OnSettings(String prefix) {
            this.prefix = prefix;
        }

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return Binder.get(context.getEnvironment())
                    .bind(prefix, Bindable.mapOf(String.class, Object.class))
                    .isBound();
        }
    }

    static final class OnInbox extends OnSettings {
        OnInbox() {
            super("txqueue.inbox");
        }
    }

    static final class OnRelay extends OnSettings {
        OnRelay() {
            super("txqueue.relay");
        }
    }
}
