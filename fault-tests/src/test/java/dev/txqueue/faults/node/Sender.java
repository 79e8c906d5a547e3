package dev.txqueue.faults.node;

import dev.txqueue.Destination;
import dev.txqueue.Outbox;
import dev.txqueue.faults.node.Order.Ending;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.support.TransactionTemplate;

/** Carries out orders. */
record Sender(Outbox outbox, JdbcClient jdbc, TransactionTemplate transactions) {

    void send(Order order) {
        Destination queue = outbox.queue(order.lane().queue());
        String key = "key-" + order.key();
        Destination destination = switch (order.lane()) {
            case ORDERED, ORDERED_TRANSACTIONAL -> queue.orderingKey(key);
            case GROUPED -> queue.group(key);
            case DEBOUNCED -> queue.debounce(key, Duration.ofMillis(order.key() % 3 * 20L));
            default -> queue;
        };
        List<Object> payloads = order.messages()
                .mapToObj(message -> Job.of(message, order.behaviour(), order.padding()))
                .<Object>map(job -> order.lane() == Lane.AT_MOST_ONCE ? new Job.Once(job) : job)
                .toList();
        transactions.executeWithoutResult(transaction -> {
            jdbc.sql("INSERT INTO ledger (first_message) VALUES (?)")
                    .param(order.first())
                    .update();
            if (order.lane() == Lane.WORKFLOW) {
                destination.sendAll(payloads, (to, job) -> to.dedupKey(Workflows.key((Job) job)));
            } else if (payloads.size() == 1) {
                destination.send(payloads.get(0));
            } else {
                destination.sendAll(payloads);
            }
            if (order.ending() == Ending.COMMIT_LATE) {
                LockSupport.parkNanos(Duration.ofMillis(150).toNanos());
            } else if (order.ending() == Ending.ROLL_BACK) {
                transaction.setRollbackOnly();
            }
            Journal.write("committing", order.first(), System.nanoTime());
        });
    }

    void declareSchedules() {
        Ticks.RECURRENCES.forEach(
                (name, recurrence) -> outbox.queue(Ticks.QUEUE).schedule(name, recurrence, name));
    }
}
