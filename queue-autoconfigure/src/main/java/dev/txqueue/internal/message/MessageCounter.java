package dev.txqueue.internal.message;

import dev.txqueue.observation.Outcome;

/** Hears, after each commit, what this node has sent and what has become of messages. */
public interface MessageCounter {

    void sent(String queue, long messages);

    void handled(String queue, Outcome outcome);
}
