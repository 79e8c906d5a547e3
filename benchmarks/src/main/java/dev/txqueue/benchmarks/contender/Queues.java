package dev.txqueue.benchmarks.contender;

import java.time.Duration;

/** The queues that {@link Listener#FEATURES} serves beside {@link Route#ORDERS}, by what is done with an order. */
public final class Queues {

    /** An empty listener. */
    public static final String OTHER = "other";

    /** An empty listener that returns a value. */
    public static final String REPLIES = "replies";

    /** A workflow of three empty steps. */
    public static final String STEPS = "steps";

    /** A workflow that awaits a signal and then takes a step. */
    public static final String APPROVALS = "approvals";

    /** A workflow that sleeps for a day. */
    public static final String SLEEPERS = "sleepers";

    /** A workflow that calls as many empty listeners as the order's index says. */
    public static final String CALL_ALL = "call-all";

    /** A workflow that takes as many steps as the order's index says, and sleeps after every hundredth. */
    public static final String LOOP = "loop";

    /** A listener that logs as many lines as the order's index says. */
    public static final String LOG = "log";

    /** The same with reports of progress. */
    public static final String PROGRESS = "progress";

    /** The same with checkpoints. */
    public static final String CHECKPOINT = "checkpoint";

    public static final Duration LOOP_SLEEP = Duration.ofMillis(5);

    private Queues() {}
}
