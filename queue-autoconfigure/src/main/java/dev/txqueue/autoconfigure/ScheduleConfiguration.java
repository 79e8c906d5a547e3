package dev.txqueue.autoconfigure;

import dev.txqueue.internal.Store;
import dev.txqueue.internal.listener.Listeners;
import dev.txqueue.internal.observation.QueueMeters;
import dev.txqueue.internal.schedule.Scheduler;
import dev.txqueue.internal.schedule.Ticker;
import java.util.List;
import java.util.TreeSet;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** What turns schedules into messages. */
@Configuration(proxyBeanMethods = false)
class ScheduleConfiguration {

    @Bean
    Ticker txQueueTicker(Store store, QueueMeters meters) {
        return new Ticker(store.sender(), store.subscriptions(), meters);
    }

    @Bean
    @Conditional(WorkerConfiguration.OnWorkersEnabled.class)
    Scheduler txQueueScheduler(Store store, Ticker ticker, Listeners listeners, Environment environment) {
        // Profiles often decide which listeners a node has.
        String application = environment.getProperty("spring.application.name", "")
                + new TreeSet<>(List.of(environment.getActiveProfiles()));
        return new Scheduler(store.side(), store.wakeups(), ticker, () -> listeners.schedules(application));
    }
}
