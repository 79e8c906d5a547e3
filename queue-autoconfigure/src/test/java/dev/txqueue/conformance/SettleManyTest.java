package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.txqueue.Attempt;
import dev.txqueue.Lease;
import dev.txqueue.LeaseOutcome;
import dev.txqueue.MessageDetails;
import dev.txqueue.MessageState;
import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Patience;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

@OnEveryDatabase
class SettleManyTest {

    private static final Duration HOUR = Duration.ofHours(1);

    @Test
    void eachLeaseGetsItsOwnOutcomeAndALostOneChangesNothing(Cluster cluster) {
        Node node = cluster.start(cluster.application().settings("txqueue.defaults.history-retention=1h"));
        QueueReceiver receiver = node.bean(QueueReceiver.class);
        node.queue("q").orderingKey("k").sendAll(List.of("head", "next"));
        node.queue("q").sendAll(List.of("later", "lost", "cancelled"));
        Map<String, Lease> leases = receiver.receive("q", 9, HOUR).stream()
                .collect(Collectors.toMap(lease -> lease.payload().replace("\"", ""), lease -> lease));
        Instant before = node.find(leases.get("later").id()).dueAt();
        leases.get("lost").nack("first", Duration.ofHours(2));
        node.admin().cancel(leases.get("cancelled").id());

        assertThat(receiver.settle(List.of(
                        LeaseOutcome.nack(leases.get("later").receipt(), "429", HOUR),
                        LeaseOutcome.ack(leases.get("lost").receipt()),
                        LeaseOutcome.nack(leases.get("cancelled").receipt(), "stopped"),
                        LeaseOutcome.ack(leases.get("head").receipt()))))
                .containsExactly(true, false, true, true);

        MessageDetails later = node.find(leases.get("later").id());
        assertThat(later.dueAt()).isAfter(before.plus(HOUR));
        assertThat(later.deliveries()).extracting(Attempt::error).containsExactly("429");
        assertThat(node.find(leases.get("lost").id()).dueAt()).isAfter(before.plus(Duration.ofHours(2)));
        assertThat(node.admin().find(leases.get("cancelled").id())).isEmpty();
        assertThat(node.find(leases.get("head").id()).state()).isEqualTo(MessageState.DONE);
        assertThat(cluster.rows("lease")).isZero();
        assertThat(receiver.receive("q", 9, HOUR)).extracting(Lease::payload).containsExactly("\"next\"");
    }

    @Test
    void rivalsSettleEachOfAThousandOnce(Cluster cluster) {
        Node node = cluster.start();
        QueueReceiver receiver = node.bean(QueueReceiver.class);
        node.queue("q").sendAll(Collections.nCopies(1000, "x"));
        List<Lease> leases = receiver.receive("q", 1000, HOUR);
        List<Lease> reversed = new ArrayList<>(leases);
        Collections.reverse(reversed);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> receiver.ackAll(List.of(leases.get(0), leases.get(0))))
                .withMessageContaining("twice");

        CompletableFuture<List<Boolean>> rival = Patience.inBackground(() -> receiver.ackAll(reversed));
        List<Boolean> settled = new ArrayList<>(receiver.ackAll(leases));
        settled.addAll(rival.join());

        assertThat(settled).filteredOn(it -> it).hasSize(1000);
        assertThat(cluster.rows("message") + cluster.rows("lease")).isZero();
    }

    @Test
    void aLockedMessageIsWaitedForAfterTheOthers(Cluster cluster) throws SQLException {
        Node node = cluster.start();
        QueueReceiver receiver = node.bean(QueueReceiver.class);
        node.queue("q").sendAll(List.of("a", "b"));
        List<Lease> leases = receiver.receive("q", 2, HOUR);

        CompletableFuture<List<Boolean>> settled =
                cluster.whileLocked(leases.get(0).id(), () -> {
                    CompletableFuture<List<Boolean>> call = Patience.inBackground(() -> receiver.ackAll(leases));
                    await().until(() -> cluster.rows("message") == 1);
                    return call;
                });

        assertThat(settled).succeedsWithin(Patience.PATIENCE).isEqualTo(List.of(true, true));
        assertThat(cluster.rows("message") + cluster.rows("lease")).isZero();
    }
}
