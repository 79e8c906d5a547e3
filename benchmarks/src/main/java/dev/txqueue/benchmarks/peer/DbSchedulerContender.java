package dev.txqueue.benchmarks.peer;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerClient;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.jdbc.AutodetectJdbcCustomization;
import com.github.kagkarlsson.scheduler.jdbc.JdbcCustomization;
import com.github.kagkarlsson.scheduler.jdbc.MySQL8JdbcCustomization;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.Task;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import dev.txqueue.benchmarks.contender.Contender;
import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.contender.Shop;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import tools.jackson.databind.json.JsonMapper;

/** db-scheduler with its lock-and-fetch strategy, polling every 100 ms and woken by local commits. */
public final class DbSchedulerContender implements Contender {

    private final Shop shop;
    private final Task<Order> task;
    private final Scheduler scheduler;
    private final SchedulerClient client;

    public DbSchedulerContender(Setup setup, Shop shop) {
        this.shop = shop;
        task = task("orders", shop);
        List<Task<?>> tasks = new ArrayList<>(List.of(task));
        while (setup.listener() == Listener.MANY_QUEUES && tasks.size() < Setup.IDLE_QUEUES) {
            tasks.add(task("idle-" + tasks.size(), shop));
        }
        Serializer json = new Json();
        // Its MariaDB dialect has only the fetch strategy, with two commits a task. Its MySQL 8 dialect works there
        // too.
        JdbcCustomization dialect = setup.database().url().startsWith("jdbc:mariadb:")
                ? new MySQL8JdbcCustomization(true)
                : new AutodetectJdbcCustomization(shop.pool());
        scheduler = Scheduler.create(shop.pool(), tasks)
                .jdbcCustomization(dialect)
                .schedulerName(new SchedulerName.Fixed("node"))
                .serializer(json)
                .threads(Setup.PEER_THREADS)
                .pollUsingLockAndFetch(4, 20)
                .pollingInterval(Duration.ofMillis(100))
                .build();
        client = SchedulerClient.Builder.create(new TransactionAwareDataSourceProxy(shop.pool()), tasks)
                .jdbcCustomization(dialect)
                .serializer(json)
                .build();
    }

    private static Task<Order> task(String name, Shop shop) {
        return Tasks.oneTime(name, Order.class).execute((instance, context) -> shop.handle(instance.getData()));
    }

    @Override
    public void load(List<Order> orders) {
        List<TaskInstance<?>> instances = new ArrayList<>();
        orders.forEach(order -> instances.add(instance(order)));
        shop.inTransaction(() -> client.scheduleBatch(instances, Instant.now()));
    }

    @Override
    public long place(Order order) {
        // A batch of one is a plain insert, where schedule() would first look for an existing row.
        long commit = shop.place(order, () -> client.scheduleBatch(List.of(instance(order)), Instant.now()));
        // enableImmediateExecution() would poll before the commit and find nothing.
        scheduler.triggerCheckForDueExecutions();
        return commit;
    }

    private TaskInstance<Order> instance(Order order) {
        return task.instance(Long.toString(order.number()), order);
    }

    @Override
    public void startWorkers() {
        scheduler.start();
    }

    @Override
    public void close() {
        scheduler.stop();
    }

    private static final class Json implements Serializer {

        @Override
        public byte[] serialize(Object data) {
            return JsonMapper.shared().writeValueAsBytes(data);
        }

        @Override
        public <T> T deserialize(Class<T> type, byte[] data) {
            return JsonMapper.shared().readValue(data, type);
        }
    }
}
