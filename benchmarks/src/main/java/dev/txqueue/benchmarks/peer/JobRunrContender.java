package dev.txqueue.benchmarks.peer;

import dev.txqueue.benchmarks.contender.Contender;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.contender.Shop;
import java.util.List;
import org.jobrunr.jobs.lambdas.JobRequest;
import org.jobrunr.jobs.lambdas.JobRequestHandler;
import org.jobrunr.jobs.mappers.JobMapper;
import org.jobrunr.scheduling.JobRequestScheduler;
import org.jobrunr.server.BackgroundJobServer;
import org.jobrunr.server.BackgroundJobServerConfiguration;
import org.jobrunr.server.JobActivator;
import org.jobrunr.server.carbonaware.CarbonAwareJobProcessingConfiguration;
import org.jobrunr.storage.StorageProvider;
import org.jobrunr.storage.sql.common.SqlStorageProviderFactory;
import org.jobrunr.utils.mapper.jackson3.Jackson3JsonMapper;

/** JobRunr's open-source edition at its shortest poll interval, without the dashboard and the carbon API. */
public final class JobRunrContender implements Contender {

    private final Shop shop;
    private final StorageProvider storage;
    private final JobRequestScheduler scheduler;
    private final BackgroundJobServer server;

    public JobRunrContender(Shop shop) {
        this.shop = shop;
        Jackson3JsonMapper json = new Jackson3JsonMapper();
        storage = SqlStorageProviderFactory.using(shop.pool());
        storage.setJobMapper(new JobMapper(json));
        scheduler = new JobRequestScheduler(storage);
        Handler handler = new Handler(shop);
        JobActivator activator = new JobActivator() {
            @Override
            public <T> T activateJob(Class<T> type) {
                return type.cast(handler);
            }
        };
        server = new BackgroundJobServer(
                storage,
                json,
                activator,
                BackgroundJobServerConfiguration.usingStandardBackgroundJobServerConfiguration()
                        .andName("node")
                        .andWorkerCount(Setup.PEER_THREADS)
                        .andPollIntervalInSeconds(5)
                        .andCarbonAwareJobProcessingConfiguration(
                                CarbonAwareJobProcessingConfiguration
                                        .usingDisabledCarbonAwareJobProcessingConfiguration()));
    }

    @Override
    public void load(List<Order> orders) {
        scheduler.enqueue(orders.stream().map(Request::new));
    }

    /** This edition cannot join a transaction, so the send is a second commit. */
    @Override
    public long place(Order order) {
        long commit = shop.place(order, () -> {});
        scheduler.enqueue(new Request(order));
        return commit;
    }

    @Override
    public void startWorkers() {
        server.start();
    }

    @Override
    public void close() {
        server.stop();
        storage.close();
    }

    public record Request(Order order) implements JobRequest {

        @Override
        public Class<Handler> getJobRequestHandler() {
            return Handler.class;
        }
    }

    public record Handler(Shop shop) implements JobRequestHandler<Request> {

        @Override
        public void run(Request request) {
            shop.handle(request.order());
        }
    }
}
