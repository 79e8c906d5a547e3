package dev.txqueue.internal.inbox;

import dev.txqueue.Finding;
import dev.txqueue.internal.broker.Outage;
import dev.txqueue.internal.broker.RecordReader;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.store.Sender;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.ThrowingConsumer;

/** Copies what one reader brings into a queue, a batch in each transaction. */
final class Inbox {

    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration MAX_STEP = Duration.ofSeconds(10);

    private final InboxSettings settings;
    private final RecordDecoder decoder;
    private final Sessions sessions;
    private final Sender sender;
    private final InboxPositions positions;
    private final Outage outage;
    private final Loop loop;
    private @Nullable RecordReader reader;

    /** Kept through an outage of the database, since giving it back would use up a broker's delivery limit. */
    private RecordReader.Batch unstored = RecordReader.Batch.EMPTY;

    Inbox(InboxSettings settings, RecordDecoder decoder, Sessions sessions, Sender sender) {
        this.settings = settings;
        this.decoder = decoder;
        this.sessions = sessions;
        this.sender = sender;
        this.positions = new InboxPositions(settings.queue());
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

    Optional<Finding> finding() {
        String text = "The inbox of %s cannot read or store its broker's records, and keeps trying"
                .formatted(settings.queue());
        return outage.cause().map(cause -> new Finding(Finding.Kind.STALLED_INBOX, settings.queue(), text, cause));
    }

    private long step() {
        try {
            if (unstored.isEmpty()) {
                useReader(open -> unstored = open.poll(POLL));
            }
            if (!unstored.isEmpty()) {
                insert(unstored);
                unstored = RecordReader.Batch.EMPTY;
            }
            useReader(RecordReader::acknowledge);
            outage.succeeded();
        } catch (Exception | Error e) {
            outage.failed(e);
        }
        if (loop.isStopped()) {
            disconnect();
        }
        return outage.nanosUntilNextTry();
    }

    private void insert(RecordReader.Batch batch) {
        List<RecordDecoder.Decoded> messages =
                batch.records().stream().map(decoder::decode).toList();
        sessions.change(session -> {
            positions.save(session, batch.positions());
            sender.send(
                    session,
                    messages.stream().map(message -> message.at(session.now())).toList());
        });
    }

    private void useReader(ThrowingConsumer<RecordReader> use) throws Exception {
        RecordReader open =
                reader != null ? reader : settings.connector().connect(() -> sessions.call(positions::read));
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
