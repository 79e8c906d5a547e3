package dev.txqueue.internal.message;

import dev.txqueue.observation.Outcome;

/** Hears, after each commit, what this node has sent and what has become of messages. */
public interface MessageCounter {

    void sent(String queue, long messages);

    void handled(String queue, Outcome outcome);

    /** @param sent false if the tick was left out, because the last run had not ended */
    void ticked(String destination, boolean sent);
}
