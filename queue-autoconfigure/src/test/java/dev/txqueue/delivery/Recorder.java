package dev.txqueue.delivery;

import dev.txqueue.Delivery;
import dev.txqueue.QueueListener;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;

/** Listens to {@code q}, notes each payload and then does what the test asks. */
final class Recorder {

    interface Body {
        void run(String payload, Delivery delivery) throws Exception;
    }

    final List<String> seen = new CopyOnWriteArrayList<>();
    private final Body body;

    Recorder() {
        this((payload, delivery) -> {});
    }

    Recorder(Body body) {
        this.body = body;
    }

    static Recorder waitingFor(CountDownLatch gate) {
        return new Recorder((payload, delivery) -> gate.await());
    }

    static Recorder runningUntilStopped() {
        return new Recorder((payload, delivery) -> {
            while (true) {
                delivery.throwIfStopped();
                Thread.sleep(10);
            }
        });
    }

    @QueueListener("q")
    void on(String payload, Delivery delivery) throws Exception {
        seen.add(payload);
        body.run(payload, delivery);
    }

    void awaitSeen(int count) {
        Nodes.await().until(() -> seen.size() >= count);
    }
}
