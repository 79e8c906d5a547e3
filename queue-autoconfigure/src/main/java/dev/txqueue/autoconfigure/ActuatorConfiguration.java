package dev.txqueue.autoconfigure;

import dev.txqueue.Finding;
import dev.txqueue.QueueHealth;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.observation.DepthSampler;
import java.util.List;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The health indicator and the endpoint, where the application has the actuator. */
@Configuration(proxyBeanMethods = false)
class ActuatorConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({HealthIndicator.class, ConditionalOnEnabledHealthIndicator.class})
    static class WithHealth {

        @Bean
        @ConditionalOnEnabledHealthIndicator("txqueue")
        @ConditionalOnMissingBean(name = "txQueueHealthIndicator")
        HealthIndicator txQueueHealthIndicator(QueueHealth health) {
            return () -> {
                List<Finding> findings = health.findings();
                boolean outage = findings.stream().anyMatch(it -> it.kind().isOutage());
                return (outage ? Health.down() : Health.up())
                        .withDetail("findings", findings)
                        .build();
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class WithEndpoint {

        @Bean
        @ConditionalOnAvailableEndpoint
        @ConditionalOnMissingBean
        TxQueueEndpoint txQueueEndpoint(Store store, QueueHealth health, DepthSampler sampler) {
            return new TxQueueEndpoint(store.node(), health, sampler);
        }
    }
}
