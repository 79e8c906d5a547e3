package dev.txqueue.internal.inbox;

import dev.txqueue.Finding;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.loop.FindingSource;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.store.Sender;
import dev.txqueue.internal.worker.Workers;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.context.SmartLifecycle;

/** Starts and stops this node's inboxes with its workers. */
public final class Inboxes implements FindingSource, SmartLifecycle {

    private final Supplier<List<Inbox>> fresh;
    private volatile List<Inbox> running = List.of();
    private boolean started;

    public Inboxes(List<InboxSettings> inboxes, Sessions sessions, Sender sender, Codecs codecs) {
        fresh = () -> inboxes.stream()
                .map(settings -> new Inbox(settings, new RecordDecoder(settings, codecs), sessions, sender))
                .toList();
    }

    @Override
    public Stream<Finding> findings() {
        return running.stream().flatMap(inbox -> inbox.finding().stream());
    }

    @Override
    public synchronized void start() {
        if (!started) {
            started = true;
            running = fresh.get();
            running.forEach(Inbox::start);
        }
    }

    @Override
    public synchronized void stop() {
        List<Inbox> stopping = running;
        running = List.of();
        started = false;
        stopping.forEach(Inbox::stop);
        try {
            for (Inbox inbox : stopping) {
                inbox.awaitStop();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public synchronized boolean isRunning() {
        return started;
    }

    @Override
    public int getPhase() {
        return Workers.PHASE;
    }
}
