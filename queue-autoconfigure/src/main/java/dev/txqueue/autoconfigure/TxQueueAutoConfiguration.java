package dev.txqueue.autoconfigure;

import dev.txqueue.Outbox;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueReceiver;
import dev.txqueue.SendInterceptor;
import dev.txqueue.autoconfigure.settings.SettingsBindHandler;
import dev.txqueue.autoconfigure.settings.TxQueueProperties;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.admin.Browser;
import dev.txqueue.internal.admin.BulkActions;
import dev.txqueue.internal.admin.DatabaseQueueAdmin;
import dev.txqueue.internal.admin.MessageActions;
import dev.txqueue.internal.admin.Overview;
import dev.txqueue.internal.admin.Pauses;
import dev.txqueue.internal.admin.ScheduleAdmin;
import dev.txqueue.internal.admin.WorkflowBrowser;
import dev.txqueue.internal.delivery.Deliverer;
import dev.txqueue.internal.delivery.HandlerInvoker;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.loop.HandlerThreads;
import dev.txqueue.internal.observation.DepthSampler;
import dev.txqueue.internal.observation.QueueMeters;
import dev.txqueue.internal.observation.Traces;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.receive.DatabaseReceiver;
import dev.txqueue.internal.schedule.Ticker;
import dev.txqueue.internal.send.DatabaseOutbox;
import dev.txqueue.internal.send.Requests;
import dev.txqueue.internal.send.SendTransactions;
import dev.txqueue.internal.store.admin.Moves;
import dev.txqueue.internal.store.admin.Replays;
import java.util.List;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.thread.Threading;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.DependsOn;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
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
    ScheduleConfiguration.class,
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
    HandlerThreads txQueueHandlerThreads(Environment environment) {
        return new HandlerThreads(Threading.VIRTUAL.isActive(environment));
    }

    @Bean
    Deliverer txQueueDeliverer(HandlerInvoker invoker, Codecs codecs, Store store, QueueMeters meters) {
        return new Deliverer(invoker, codecs, store.side(), store.leases(), store.handlerJournal(), meters);
    }

    @Bean
    Requests txQueueRequests(Store store, HandlerThreads threads, Codecs codecs, TxQueueProperties properties) {
        return new Requests(
                store.side(),
                store.wakeups(),
                threads::execute,
                codecs,
                properties.worker().pollInterval());
    }

    @Bean
    @DependsOn({"txQueueListeners", "txQueueRelays"})
    @ConditionalOnMissingBean
    Outbox txQueueOutbox(
            Store store,
            Requests requests,
            Codecs codecs,
            ObjectProvider<SendInterceptor> interceptors,
            Traces traces) {
        return new DatabaseOutbox(
                store.sender(),
                store.cancellations(),
                store.signals(),
                new SendTransactions(store.caller(), store.side()),
                requests,
                codecs,
                onFirstUse(interceptors),
                traces);
    }

    @Bean
    @ConditionalOnMissingBean
    QueueReceiver txQueueReceiver(Store store, Codecs codecs, QueuePolicies policies) {
        return new DatabaseReceiver(store.side(), store.leases(), store.throttle(), store.settler(), codecs, policies);
    }

    @Bean
    @ConditionalOnMissingBean
    QueueAdmin txQueueAdmin(Store store, Ticker ticker, DepthSampler sampler, Codecs codecs) {
        Sessions sessions = store.side().within(DatabaseQueueAdmin.DEADLINE);
        Replays replays = new Replays(store.sender());
        Moves moves = new Moves(store.transitions(), store.deadLetters(), store.unblocker());
        return new DatabaseQueueAdmin(
                new Overview(
                        sessions,
                        sampler,
                        store.inspection(),
                        store.throttle(),
                        store.subscriptions(),
                        store.heartbeats()),
                new Browser(sessions, store.inspection()),
                new WorkflowBrowser(sessions, codecs),
                new MessageActions(sessions, store.transitions(), store.cancellations(), store.deadLetters(), replays),
                new BulkActions(
                        sessions,
                        store.inspection(),
                        store.deadLetters(),
                        store.purges(),
                        replays,
                        moves,
                        store.unblocker()),
                new Pauses(sessions, store.throttle(), store.groupLimits()),
                new ScheduleAdmin(sessions, ticker, store.heartbeats()));
    }

    /** An interceptor may itself depend on the outbox. */
    private static <T> Supplier<List<T>> onFirstUse(ObjectProvider<T> beans) {
        return SingletonSupplier.of(() -> beans.orderedStream().toList())::obtain;
    }
}
