package dev.txqueue.benchmarks.txqueue;

import dev.txqueue.CallResult;
import dev.txqueue.DeadLetterException;
import dev.txqueue.Delivery;
import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import dev.txqueue.Workflow;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Queues;
import dev.txqueue.benchmarks.contender.Shop;
import java.time.Duration;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** The listeners of {@link Queues}. */
record Features(Shop shop, Outbox outbox) {

    static final String SIGNAL = "approved";

    @QueueListener(Queues.OTHER)
    void other(Order order) {
        shop.handle(order);
    }

    @QueueListener(Queues.REPLIES)
    int reply(Order order) {
        return order.quantity();
    }

    @QueueListener(Queues.LOG)
    void log(Order order, Delivery delivery) {
        repeat(order, page -> delivery.log("Exported page " + page));
    }

    @QueueListener(Queues.PROGRESS)
    void progress(Order order, Delivery delivery) {
        repeat(order, page -> delivery.progress(page, order.index()));
    }

    @QueueListener(Queues.CHECKPOINT)
    void checkpoint(Order order, Delivery delivery) {
        repeat(order, delivery::checkpoint);
    }

    private void repeat(Order order, IntConsumer call) {
        for (int page = 1; page <= order.index(); page++) {
            call.accept(page);
            shop.handle(order);
        }
    }

    @QueueListener(Queues.STEPS)
    void steps(Order order, Workflow flow) {
        flow.step("reserve", () -> {});
        flow.step("charge", () -> {});
        flow.step("ship", () -> shop.handle(order));
    }

    @QueueListener(Queues.APPROVALS)
    void approve(Order order, Workflow flow) {
        flow.awaitSignal(SIGNAL, Order.class);
        flow.step("ship", () -> shop.handle(order));
    }

    @QueueListener(Queues.SLEEPERS)
    void sleep(Order order, Workflow flow) {
        flow.sleep("cool-off", Duration.ofDays(1));
        flow.step("ship", () -> shop.handle(order));
    }

    @QueueListener(Queues.CALL_ALL)
    void callAll(Order order, Workflow flow) {
        List<Order> lines =
                IntStream.range(0, order.index()).mapToObj(Order::of).toList();
        List<CallResult<Integer>> results = flow.callAll("pack", outbox.queue(Queues.REPLIES), lines, Integer.class);
        if (results.stream().filter(CallResult::succeeded).count() != lines.size()) {
            throw new DeadLetterException("Not every call succeeded");
        }
        shop.handle(order);
    }

    @QueueListener(Queues.LOOP)
    void loop(Order order, Workflow flow) {
        for (int i = 0; i < order.index(); i++) {
            int index = i;
            flow.step("count", () -> shop.handle(Order.of(index)));
            if (i % 100 == 99) {
                flow.sleep("rest", Queues.LOOP_SLEEP);
            }
        }
    }
}
