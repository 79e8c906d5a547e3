package dev.txqueue.autoconfigure;

import dev.txqueue.DeliveryInterceptor;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.TestHooks;
import dev.txqueue.internal.delivery.HandlerInvoker;
import dev.txqueue.internal.delivery.TransactionSlots;
import dev.txqueue.internal.listener.ListenerScanner;
import dev.txqueue.internal.listener.Listeners;
import dev.txqueue.internal.listener.MethodHandlerFactory;
import dev.txqueue.internal.observation.PublishedMeters;
import dev.txqueue.internal.observation.Traces;
import dev.txqueue.internal.observation.WorkflowMeters;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.pool.PrivatePools;
import dev.txqueue.internal.transaction.TransactionWatcher;
import dev.txqueue.internal.workflow.Steps;
import dev.txqueue.internal.workflow.WorkflowRunner;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.function.SingletonSupplier;

/** The application's listeners, and how they are called. */
@Configuration(proxyBeanMethods = false)
class ListenerConfiguration {

    @Bean
    static TransactionWatcher txQueueTransactionWatcher(ConfigurableListableBeanFactory beans) {
        return new TransactionWatcher(beans);
    }

    @Bean
    static ListenerScanner txQueueListenerScanner(ConfigurableListableBeanFactory beans) {
        return new ListenerScanner(beans);
    }

    @Bean
    Listeners txQueueListeners(
            ListenerScanner scanner,
            ConfigurableListableBeanFactory beans,
            Store store,
            Codecs codecs,
            PayloadConfiguration.Json json,
            QueuePolicies policies,
            DataSourceChoice choice,
            WorkflowRunner workflows) {
        MethodHandlerFactory handlers = new MethodHandlerFactory(
                beans, codecs, json.mapper(), choice.transactional(), store.side(), store.inspection(), workflows);
        return new Listeners(scanner, handlers, policies, store.side(), store.subscriptions(), store.sending(), codecs);
    }

    @Bean
    TransactionSlots txQueueTransactionSlots(PrivatePools pools) {
        return new TransactionSlots(pools.transactionSlots);
    }

    @Bean
    WorkflowRunner txQueueWorkflowRunner(
            Store store,
            Codecs codecs,
            Traces traces,
            PublishedMeters meters,
            TransactionSlots slots,
            DataSourceChoice choice,
            ConfigurableListableBeanFactory beans,
            ObjectProvider<TestHooks> hooks) {
        Steps steps = new Steps(
                codecs,
                traces,
                store.appending(),
                store.caller(),
                slots,
                SingletonSupplier.of(() -> choice.newTransactions(beans))::obtain);
        TestHooks kit = hooks.getIfAvailable();
        return new WorkflowRunner(
                store.side(),
                store.appending(),
                codecs,
                steps,
                new WorkflowMeters(meters),
                () -> kit != null && kit.replaysEveryStep());
    }

    @Bean
    HandlerInvoker txQueueHandlerInvoker(
            Store store, Codecs codecs, ObjectProvider<DeliveryInterceptor> interceptors, Traces traces) {
        Supplier<List<DeliveryInterceptor>> observed = SingletonSupplier.of(
                () -> traces.around(interceptors.orderedStream().toList()))::obtain;
        return new HandlerInvoker(store.caller(), store.settler(), codecs, observed);
    }
}
