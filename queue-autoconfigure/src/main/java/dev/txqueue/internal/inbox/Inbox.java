package dev.txqueue.internal.inbox;

import dev.txqueue.internal.Store;
import dev.txqueue.internal.broker.Arrival;
import dev.txqueue.internal.broker.Feed;
import dev.txqueue.internal.broker.Outage;
import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.message.Content;
import dev.txqueue.internal.observation.QueueMeters;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.ThrowingConsumer;

/** Copies what one feed brings into a queue, a batch in each transaction. */
final class Inbox {

    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration MAX_STEP = Duration.ofSeconds(10);

    private final Intake intake;
    private final Unpacker unpacker;
    private final Store store;
    private final QueueMeters.OfQueue meters;
    private final Outage outage;
    private final Loop loop;
    private @Nullable Feed feed;

    /** Kept through an outage of the database, since giving it back would use up a broker's delivery limit. */
    private List<Arrival> unstored = List.of();

    Inbox(Intake intake, Unpacker unpacker, Store store, QueueMeters.OfQueue meters) {
        this.intake = intake;
        this.unpacker = unpacker;
        this.store = store;
        this.meters = meters;
        this.outage = new Outage("inbox of '" + intake.queue() + "'");
        this.loop = new Loop("inbox-" + intake.queue(), this::step);
    }

    void start() {
        loop.start();
    }

    void stop() {
        loop.stop();
    }

    /** A step that outlasts the wait closes the feed itself. */
    void awaitStop() throws InterruptedException {
        if (loop.join(MAX_STEP)) {
            disconnect();
        }
    }

    private long step() {
        try {
            if (unstored.isEmpty()) {
                useFeed(open -> unstored = open.poll(POLL));
            }
            if (!unstored.isEmpty()) {
                insert(unstored.stream().map(unpacker::unpack).toList());
                unstored = List.of();
            }
            useFeed(Feed::acknowledge);
            outage.succeeded();
        } catch (Exception e) {
            outage.failed(e);
        }
        if (loop.isStopped()) {
            disconnect();
        }
        return outage.nanosUntilNextTry();
    }

    private void insert(List<Unpacker.Unpacked> messages) {
        store.side().change(session -> {
            for (Unpacker.Unpacked message : messages) {
                List<Content> content = List.of(message.contentAt(session.now()));
                if (!store.sending()
                        .insert(session, message.envelope(), content)
                        .get(0)
                        .duplicate()) {
                    session.afterCommit(() -> meters.sent(1));
                }
            }
        });
    }

    private void useFeed(ThrowingConsumer<Feed> use) throws Exception {
        Feed open = feed != null ? feed : intake.connect().call();
        feed = open;
        try {
            use.acceptWithException(open);
        } catch (Exception | Error e) {
            // It may have moved past records that it never returned.
            disconnect();
            throw e;
        }
    }

    private void disconnect() {
        Feed open = feed;
        feed = null;
        if (open != null) {
            open.close();
        }
    }
}
