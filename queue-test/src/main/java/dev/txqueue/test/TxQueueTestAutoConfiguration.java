package dev.txqueue.test;

import dev.txqueue.TxQueueSetupException;
import dev.txqueue.autoconfigure.DataSourceChoice;
import dev.txqueue.autoconfigure.TxQueueAutoConfiguration;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.delivery.Deliverer;
import dev.txqueue.internal.listener.Listeners;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.schedule.Ticker;
import dev.txqueue.internal.worker.Workers;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/** The kit's beans. Only {@link AutoConfigureTxQueue} imports them: being on the class path is not enough. */
@AutoConfiguration(after = TxQueueAutoConfiguration.class)
public final class TxQueueTestAutoConfiguration {

    @Bean
    static ConnectionSharing txQueueLender() {
        return new ConnectionSharing();
    }

    @Bean
    KitHooks txQueueRig(ConnectionSharing lender) {
        return new KitHooks(lender);
    }

    @Bean
    TxQueueTester txQueueTester(
            KitHooks hooks,
            ConnectionSharing lender,
            ObjectProvider<Store> stores,
            ObjectProvider<Workers> workers,
            ApplicationContext context) {
        Store store = stores.getIfAvailable();
        if (store == null) {
            throw new TxQueueSetupException(
                    "@AutoConfigureTxQueue needs a DataSource, and this test's context has none.",
                    "Use it with @SpringBootTest, @DataJpaTest or @JdbcTest. Elsewhere, give the test a RecordingOutbox.");
        }
        if (workers.getIfAvailable() != null) {
            throw new TxQueueSetupException(
                    "@AutoConfigureTxQueue switches the workers off, but this test sets txqueue.worker.enabled to true.",
                    "Remove one of the two.");
        }
        return new TxQueueTester(
                store,
                context.getBean(Deliverer.class),
                context.getBean(Codecs.class),
                context.getBean(Listeners.class),
                context.getBean(Ticker.class),
                context.getBean(DataSourceChoice.class),
                hooks,
                lender);
    }
}
