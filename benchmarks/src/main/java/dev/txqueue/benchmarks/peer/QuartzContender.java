package dev.txqueue.benchmarks.peer;

import dev.txqueue.benchmarks.contender.Contender;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.contender.Shop;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import java.util.Properties;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.TriggerBuilder;
import org.quartz.impl.StdSchedulerFactory;
import org.quartz.impl.jdbcjobstore.JobStoreTX;
import org.quartz.impl.jdbcjobstore.PostgreSQLDelegate;
import org.quartz.utils.ConnectionProvider;
import org.quartz.utils.DBConnectionManager;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import tools.jackson.databind.json.JsonMapper;

/** Clustered Quartz on its JDBC store, acquiring as many triggers at once as it has threads. */
public final class QuartzContender implements Contender {

    private static final String THREADS = Integer.toString(Setup.PEER_THREADS);
    private static final Map<String, String> SETTINGS = Map.of(
            "scheduler.batchTriggerAcquisitionMaxCount", THREADS,
            "threadPool.threadCount", THREADS,
            "jobStore.class", JobStoreTX.class.getName(),
            "jobStore.driverDelegateClass", PostgreSQLDelegate.class.getName(),
            "jobStore.dataSource", "shop",
            "jobStore.isClustered", "true",
            "jobStore.acquireTriggersWithinLock", "true",
            "jobStore.useProperties", "true",
            // A trigger that waits its turn must not take the slow path of a misfire.
            "jobStore.misfireThreshold", "3600000");

    private final Scheduler scheduler;

    public QuartzContender(Shop shop) {
        new ResourceDatabasePopulator(new ClassPathResource("tables_postgres.sql", JobStoreTX.class))
                .execute(shop.pool());
        DBConnectionManager.getInstance().addConnectionProvider("shop", new Pool(shop));
        Properties properties = new Properties();
        SETTINGS.forEach((name, value) -> properties.setProperty("org.quartz." + name, value));
        Job job = run -> shop.handle(
                JsonMapper.shared().readValue(run.getMergedJobDataMap().getString("order"), Order.class));
        try {
            scheduler = new StdSchedulerFactory(properties).getScheduler();
            scheduler.setJobFactory((fired, owner) -> job);
        } catch (SchedulerException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void schedule(String queue, Instant first) {
        unchecked(() -> scheduler.scheduleJob(
                JobBuilder.newJob(Job.class).withIdentity(queue).build(),
                TriggerBuilder.newTrigger()
                        .withIdentity("daily")
                        .usingJobData("order", JsonMapper.shared().writeValueAsString(Order.of(0)))
                        .startAt(Date.from(first))
                        .withSchedule(SimpleScheduleBuilder.repeatHourlyForever(24))
                        .build()));
    }

    @Override
    public void startWorkers() {
        unchecked(scheduler::start);
    }

    @Override
    public void close() {
        unchecked(() -> scheduler.shutdown(true));
    }

    private static void unchecked(SchedulerCall call) {
        try {
            call.run();
        } catch (SchedulerException e) {
            throw new IllegalStateException(e);
        }
    }

    private interface SchedulerCall {
        void run() throws SchedulerException;
    }

    private record Pool(Shop shop) implements ConnectionProvider {

        @Override
        public Connection getConnection() throws SQLException {
            return shop.pool().getConnection();
        }

        @Override
        public void initialize() {}

        @Override
        public void shutdown() {}
    }
}
