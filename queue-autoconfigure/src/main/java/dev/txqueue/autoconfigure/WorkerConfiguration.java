package dev.txqueue.autoconfigure;

import dev.txqueue.TxQueueSetupException;
import dev.txqueue.autoconfigure.settings.TxQueueProperties;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.delivery.Deliverer;
import dev.txqueue.internal.delivery.Endpoint;
import dev.txqueue.internal.delivery.TransactionSlots;
import dev.txqueue.internal.loop.HandlerThreads;
import dev.txqueue.internal.worker.WorkerSettings;
import dev.txqueue.internal.worker.Workers;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** The background threads of a node that does more than send. */
@Configuration(proxyBeanMethods = false)
@Conditional(WorkerConfiguration.OnWorkersEnabled.class)
class WorkerConfiguration {

    /** Decoded payloads take several times their stored size. */
    private static final int HEAP_SHARE = 16;

    private static final long MAX_BYTES = 256 << 20;

    @Bean
    Workers txQueueWorkers(
            Store store,
            Deliverer deliverer,
            HandlerThreads threads,
            TxQueueProperties properties,
            ObjectProvider<Endpoint.Source> sources,
            TransactionSlots transactionSlots) {
        WorkerSettings settings = new WorkerSettings(
                properties.worker().pollInterval(),
                properties.worker().shutdownTimeout(),
                transactionSlots,
                Math.min(Runtime.getRuntime().maxMemory() / HEAP_SHARE, MAX_BYTES));
        return new Workers(
                store,
                deliverer,
                threads,
                settings,
                () -> endpoints(sources),
                () -> sources.orderedStream()
                        .flatMap(source -> source.subscriptions().stream())
                        .toList());
    }

    /** Spring gives up on a phase after its own timeout. This holds the next one until the workers have drained. */
    @Bean
    SmartLifecycle txQueueDrainBarrier(ConfigurableListableBeanFactory beans) {
        // Looked up, not injected: Spring would stop a dependent bean first, whatever its phase.
        return new DrainBarrier(beans.getBean(Workers.class));
    }

    private static List<Endpoint> endpoints(ObjectProvider<Endpoint.Source> sources) {
        List<Endpoint> endpoints = sources.orderedStream()
                .flatMap(source -> source.endpoints().stream())
                .toList();
        Set<String> queues = new HashSet<>();
        for (Endpoint endpoint : endpoints) {
            if (!queues.add(endpoint.queue())) {
                throw new TxQueueSetupException(
                        "The queue '" + endpoint.queue() + "' has both a relay and a listener.",
                        "Give each a queue of its own. For both to get every message, subscribe them to one topic.");
            }
        }
        return endpoints;
    }

    /** Reads the setting as the binder does, so that "yes" and "on" do not switch the workers off. */
    static final class OnWorkersEnabled implements Condition {

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return Binder.get(context.getEnvironment())
                    .bind("txqueue.worker.enabled", Boolean.class)
                    .orElse(true);
        }
    }

    private static final class DrainBarrier implements SmartLifecycle {

        private final Workers workers;
        private volatile boolean running;

        DrainBarrier(Workers workers) {
            this.workers = workers;
        }

        @Override
        public void start() {
            running = true;
        }

        @Override
        public void stop() {
            workers.awaitDrained();
            running = false;
        }

        @Override
        public boolean isRunning() {
            return running;
        }

        @Override
        public int getPhase() {
            return Workers.PHASE - 1;
        }
    }
}
