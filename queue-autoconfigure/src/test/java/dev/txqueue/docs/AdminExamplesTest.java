package dev.txqueue.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.DeadLetterException;
import dev.txqueue.DeadLetterGroups;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessagePage;
import dev.txqueue.MessageState;
import dev.txqueue.MessageSummary;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Variant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Runs the examples of docs/operations.md. */
class AdminExamplesTest {

    @AutoClose
    private final Cluster cluster = Variant.POSTGRESQL.cluster();

    static class Refusing {

        @QueueListener("emails")
        void send(String email) {
            throw new DeadLetterException("No such mailbox");
        }
    }

    @Test
    void rename() {
        Node node = cluster.start();
        QueueAdmin admin = node.admin();
        long id = node.queue("mail").send("hello").id();

        admin.move(MessageFilter.inQueue("mail"), "emails");

        assertThat(node.find(id).queue()).isEqualTo("emails");
    }

    @Test
    void browseRedriveAndPurge() {
        Node node = cluster.start(Refusing.class);
        QueueAdmin admin = node.admin();
        long id = node.queue("emails").header("tenant", "acme").send("hello").id();
        node.awaitLetter("emails");
        admin.pause("emails");

        DeadLetterGroups.Group largest =
                admin.deadLetterGroups("emails").groups().get(0);
        admin.redriveMatching(MessageFilter.inQueue("emails").withErrorGroup(largest.id()));

        MessageFilter filter = MessageFilter.inQueue("emails").withHeader("tenant", "acme");
        List<MessageSummary> found = new ArrayList<>();
        String cursor = null;
        do {
            MessagePage page = admin.browse(filter, cursor, 100);
            found.addAll(page.messages());
            cursor = page.next();
        } while (cursor != null);
        assertThat(found).extracting(MessageSummary::state).containsExactly(MessageState.READY);

        admin.purgeMatching(MessageFilter.all().withHeader("tenant", "acme"));
        assertThat(admin.find(id)).isEmpty();
    }
}
