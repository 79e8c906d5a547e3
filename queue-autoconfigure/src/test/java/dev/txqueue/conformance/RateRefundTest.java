package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.QueueListener;
import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Seen;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.policy.RateLimit;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.annotation.Transactional;

/** A rate limit counts the messages that start. */
@OnEveryDatabase
class RateRefundTest {

    @ParameterizedTest
    @ValueSource(strings = {"rate-limit", "group-rate-limit"})
    void aMessageThatIsHandedBackReturnsItsPermit(String limit, Cluster cluster) {
        // Transactional listeners get half of the pool, so that "hog" leaves none for "hourly".
        Node node = cluster.start(cluster.application()
                .beans(Listeners.class)
                .settings("spring.datasource.hikari.maximum-pool-size=2", "txqueue.queues.hourly." + limit + "=1/h"));
        node.queue("hog").send("a");
        node.seen().await("hog", 1);
        node.queue("hourly").group("acme").sendAll(List.of("a", "b"));
        await().until(() -> node.handled("hourly", "released") > 0);

        node.seen().add("go on", true);
        await().until(() -> node.handled("hourly", "acked") > 0);
        assertThat(node.bean(QueueReceiver.class).receive("hourly", 1, PATIENCE))
                .isEmpty();
        assertThat(node.seen().on("hourly")).hasSize(1);
    }

    @Test
    void aRefundThatComesAfterTheNextLeaseFreesNothing(Cluster cluster) {
        Node node = cluster.start(cluster.application().settings("txqueue.defaults.rate-limit=1/h"));
        QueueReceiver receiver = node.bean(QueueReceiver.class);
        Store store = node.bean(Store.class);
        node.queue("q").sendAll(List.of("a", "b"));
        RateLimit rate = new RateLimit(1, Duration.ofHours(1));
        long anHourEarlier = store.side().call(Session::now) - Micros.of(rate.period());
        assertThat(receiver.receive("q", 1, PATIENCE)).hasSize(1);

        store.side()
                .change(session -> store.throttle()
                        .refund(
                                session,
                                "q",
                                null,
                                node.bean(QueuePolicies.class).of("q"),
                                anHourEarlier));
        assertThat(receiver.receive("q", 1, PATIENCE)).isEmpty();
    }

    static class Listeners {

        private final Seen seen;

        Listeners(Seen seen) {
            this.seen = seen;
        }

        @QueueListener("hog")
        @Transactional
        void hog(String payload) {
            seen.add("hog", payload);
            seen.await("go on", 1);
        }

        @QueueListener("hourly")
        @Transactional
        void hourly(String payload) {
            seen.add("hourly", payload);
        }
    }
}
