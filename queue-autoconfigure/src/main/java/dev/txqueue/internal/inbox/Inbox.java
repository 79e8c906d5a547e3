package dev.txqueue.internal.inbox;

import dev.txqueue.internal.Store;
import dev.txqueue.internal.broker.IncomingRecord;
import dev.txqueue.internal.broker.Outage;
import dev.txqueue.internal.broker.RecordReader;
import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.message.Content;
import dev.txqueue.internal.observation.QueueMeters;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.ThrowingConsumer;

/** Copies what one reader brings into a queue, a batch in each transaction. */
final class Inbox {

    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration MAX_STEP = Duration.ofSeconds(10);

    private final InboxSettings settings;
    private final RecordDecoder decoder;
    private final Store store;
    private final QueueMeters.OfQueue meters;
    private final Outage outage;
    private final Loop loop;
    private @Nullable RecordReader reader;

    /** Kept through an outage of the database, since giving it back would use up a broker's delivery limit. */
    private List<IncomingRecord> unstored = List.of();

    Inbox(InboxSettings settings, RecordDecoder decoder, Store store, QueueMeters.OfQueue meters) {
        this.settings = settings;
        this.decoder = decoder;
        this.store = store;
        this.meters = meters;
        this.outage = new Outage("inbox of '" + settings.queue() + "'");
        this.loop = new Loop("inbox-" + settings.queue(), this::step);
    }

    void start() {
        loop.start();
    }

    void stop() {
        loop.stop();
    }

    /** A step that outlasts the wait closes the reader itself. */
    void awaitStop() throws InterruptedException {
        if (loop.join(MAX_STEP)) {
            disconnect();
        }
    }

    private long step() {
        try {
            if (unstored.isEmpty()) {
                useReader(open -> unstored = open.poll(POLL));
            }
            if (!unstored.isEmpty()) {
                insert(unstored.stream().map(decoder::decode).toList());
                unstored = List.of();
            }
            useReader(RecordReader::acknowledge);
            outage.succeeded();
        } catch (Exception e) {
            outage.failed(e);
        }
        if (loop.isStopped()) {
            disconnect();
        }
        return outage.nanosUntilNextTry();
    }

    private void insert(List<RecordDecoder.Decoded> messages) {
        store.side().change(session -> {
            for (RecordDecoder.Decoded message : messages) {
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

    private void useReader(ThrowingConsumer<RecordReader> use) throws Exception {
        RecordReader open = reader != null ? reader : settings.connect().call();
        reader = open;
        try {
            use.acceptWithException(open);
        } catch (Exception | Error e) {
            // It may have moved past records that it never returned.
            disconnect();
            throw e;
        }
    }

    private void disconnect() {
        RecordReader open = reader;
        reader = null;
        if (open != null) {
            open.close();
        }
    }
}
