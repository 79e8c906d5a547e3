package dev.txqueue.internal.jdbc;

/** Carries wake-ups between nodes. */
public interface Broadcast {

    /** Returns at once. */
    void send(String queue, long dueAt);

    void listen(Wakeups.Listener listener);

    void stopListening();

    void close();
}
