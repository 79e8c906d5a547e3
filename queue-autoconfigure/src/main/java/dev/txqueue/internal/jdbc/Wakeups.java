package dev.txqueue.internal.jdbc;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Tells whoever waits, here and on other nodes, that a queue has something due. A lost wake-up costs only time. */
public final class Wakeups {

    /** Called on the committing thread, so it must not block. */
    public interface Listener {

        /**
         * The queue has new work.
         *
         * @param dueAt a time at or before which the new work is due
         */
        void wake(String queue, long dueAt);

        /** Wake-ups from other nodes may have been missed. */
        void missed();

        /** False for one that is not worth a connection that listens to other nodes. It hears them if another is. */
        default boolean needsOtherNodes() {
            return true;
        }
    }

    private final List<Listener> listeners = new CopyOnWriteArrayList<>();
    private volatile @Nullable Broadcast broadcast;
    private boolean paused;
    private boolean listening;

    public void connect(Broadcast otherNodes) {
        broadcast = otherNodes;
    }

    public synchronized void add(Listener listener) {
        listeners.add(listener);
        listenIfWanted();
    }

    public synchronized void remove(Listener listener) {
        listeners.remove(listener);
        listenIfWanted();
    }

    /** Listening for other nodes holds a connection, which a stopped application must not. */
    public synchronized void setPaused(boolean paused) {
        this.paused = paused;
        listenIfWanted();
    }

    private void listenIfWanted() {
        Broadcast otherNodes = broadcast;
        boolean wanted = !paused && listeners.stream().anyMatch(Listener::needsOtherNodes);
        if (otherNodes == null || wanted == listening) {
            return;
        }
        listening = wanted;
        if (!wanted) {
            otherNodes.stopListening();
        } else {
            otherNodes.listen(new Listener() {
                @Override
                public void wake(String queue, long dueAt) {
                    listeners.forEach(each -> each.wake(queue, dueAt));
                }

                @Override
                public void missed() {
                    listeners.forEach(Listener::missed);
                }
            });
        }
    }

    /** Wakes only this node. */
    public void wakeHere(String queue, long dueAt) {
        listeners.forEach(listener -> listener.wake(queue, dueAt));
    }

    /** Wakes only the other nodes. */
    public void broadcast(String queue, long dueAt) {
        Broadcast otherNodes = broadcast;
        if (otherNodes != null) {
            otherNodes.send(queue, dueAt);
        }
    }

    public void publish(Map<String, Long> wakeups) {
        wakeups.forEach((queue, dueAt) -> {
            wakeHere(queue, dueAt);
            broadcast(queue, dueAt);
        });
    }

    public void close() {
        Broadcast otherNodes = broadcast;
        if (otherNodes != null) {
            otherNodes.close();
        }
    }
}
