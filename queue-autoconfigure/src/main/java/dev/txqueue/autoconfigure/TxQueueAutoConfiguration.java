package dev.txqueue.autoconfigure;

import dev.txqueue.Outbox;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueReceiver;
import dev.txqueue.SendInterceptor;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.admin.DatabaseQueueAdmin;
import dev.txqueue.internal.delivery.Engine;
import dev.txqueue.internal.delivery.HandlerInvoker;
import dev.txqueue.internal.observation.DepthSampler;
import dev.txqueue.internal.observation.QueueMeters;
import dev.txqueue.internal.observation.Traces;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.receive.DatabaseReceiver;
import dev.txqueue.internal.send.DatabaseOutbox;
import java.util.List;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.DependsOn;
import org.springframework.context.annotation.Import;
import org.springframework.util.function.SingletonSupplier;

/** Wires TxQueue to the application's data source. The beans of the public API give way to the application's own. */
@AutoConfiguration(
        afterName = {
            "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration",
            "org.springframework.boot.jdbc.autoconfigure.JndiDataSourceAutoConfiguration"
        })
@ConditionalOnBean(DataSource.class)
@EnableConfigurationProperties(TxQueueProperties.class)
@Import({
    StoreConfiguration.class,
    PayloadConfiguration.class,
    ListenerConfiguration.class,
    EventConfiguration.class,
    WorkerConfiguration.class,
    BrokerConfiguration.class,
    ObservationConfiguration.class,
    ActuatorConfiguration.class,
    WebConfiguration.class
})
public final class TxQueueAutoConfiguration {

    @Bean
    static ConfigurationPropertiesBindHandlerAdvisor txQueueBindHandlerAdvisor() {
        return SettingsBindHandler::new;
    }

    @Bean
    QueuePolicies txQueuePolicies(TxQueueProperties properties) {
        return properties.policies();
    }

    @Bean
    Engine txQueueEngine(Store store, Codecs codecs, HandlerInvoker invoker, QueueMeters meters) {
        return new Engine(store, codecs, invoker, meters);
    }

    @Bean
    @DependsOn({"txQueueListeners", "txQueueRelays"})
    @ConditionalOnMissingBean
    Outbox txQueueOutbox(
            Store store,
            Codecs codecs,
            QueuePolicies policies,
            ObjectProvider<SendInterceptor> interceptors,
            QueueMeters meters,
            Traces traces,
            TxQueueProperties properties) {
        return new DatabaseOutbox(
                store,
                codecs,
                policies,
                onFirstUse(interceptors),
                meters,
                traces,
                properties.worker().pollInterval());
    }

    @Bean
    @ConditionalOnMissingBean
    QueueReceiver txQueueReceiver(Engine engine, QueuePolicies policies) {
        return new DatabaseReceiver(engine, policies);
    }

    @Bean
    @ConditionalOnMissingBean
    QueueAdmin txQueueAdmin(Store store, QueueMeters meters, DepthSampler sampler) {
        return new DatabaseQueueAdmin(store, meters, sampler);
    }

    /** An interceptor may itself depend on the outbox. */
    private static <T> Supplier<List<T>> onFirstUse(ObjectProvider<T> beans) {
        return SingletonSupplier.of(() -> beans.orderedStream().toList())::obtain;
    }
}
