package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.txqueue.DeadLetter;
import dev.txqueue.Lease;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Seen;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Classes that share a simple name. */
@OnEveryDatabase(beans = NamesakeTest.Listeners.class)
class NamesakeTest {

    @Test
    void aPublishedMessageReachesItsCopiesAndNeverANamesake(Node node) {
        node.outbox().topic("events").send(new Users.Created(1, "a@example.com"));

        node.awaitDrained("orders");
        assertThat(node.seen().on("orders")).isEmpty();
        assertThat(node.seen().await("users", 1)).containsExactly(new Users.Created(1, "a@example.com"));
        assertThat(node.seen().await("audit", 1)).containsExactly(new Audit.Created(1));
        DeadLetter letter = node.awaitLetter("orders");
        assertThat(letter.reason()).isEqualTo(DeadLetter.Reason.UNDECODABLE);
        assertThat(letter.type()).isEqualTo("Created");
        assertThat(letter.lastError()).contains("Users.Created", Orders.Created.class.getName(), "@MessageType");
    }

    @Test
    void aLeaseIsNotReadAsANamesake(Node node) {
        node.queue("pulled").sendAll(List.of(new Users.Created(1, "a@example.com")));
        Lease lease =
                node.bean(QueueReceiver.class).receive("pulled", 1, PATIENCE).get(0);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> lease.payload(Orders.Created.class))
                .withMessageContaining("Users.Created");
        assertThat(lease.payload(Audit.Created.class)).isEqualTo(new Audit.Created(1));
        assertThat(lease.ack()).isTrue();
    }

    @Test
    void aMessageThatNotesNoClassGoesByItsName(Cluster cluster) {
        cluster.start().queue("orders").send(new Users.Created(1, "a@example.com"));
        cluster.update("UPDATE ${t}message SET source_type = NULL WHERE source_type IS NOT NULL");

        cluster.start(Listeners.class);

        assertThat(cluster.seen().await("orders", 1)).containsExactly(new Orders.Created(1, null));
    }

    interface Users {
        record Created(long id, String email) {}
    }

    interface Orders {
        record Created(long id, String product) {}
    }

    interface Audit {
        record Created(long id) {}
    }

    record Listeners(Seen seen) {
        @QueueListener(value = "users", topic = "events")
        void users(Users.Created created) {
            seen.add("users", created);
        }

        @QueueListener(value = "orders", topic = "events")
        void orders(Orders.Created created) {
            seen.add("orders", created);
        }

        @QueueListener(value = "audit", topic = "events")
        void audit(Audit.Created created) {
            seen.add("audit", created);
        }
    }
}
