package dev.txqueue.store;

/** The values of {@code message.state}. Whatever holds an ordering key sorts before what waits for it. */
final class State {

    static final int WAITING = 0;
    static final int RUNNING = 1;
    static final int DEAD_HOLDING_KEY = 2;
    static final int BLOCKED = 3;
    static final int DEAD = 4;

    private State() {}
}
