package dev.txqueue.benchmarks.result;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Something that a round measures. */
public enum Metric {
    RATE("Messages/s"),
    LAST_TENTH("Last tenth, messages/s"),
    TRANSACTIONS("Transactions/s"),
    RUNS("Runs/s"),
    CALLS("Calls/s"),
    WAIT("Wait, ms"),
    FIRST_HUNDRED("First hundred, ms"),
    LAST_HUNDRED("Last hundred, ms"),
    P50("p50, ms"),
    P99("p99, ms"),
    SEND_RATE("Sends/s"),
    OTHER_SENDS("Other sends/s"),
    THREADS("Peak threads"),
    BACKLOG("Backlog at the end"),
    IDLE_STATEMENTS("Statements/s"),
    IDLE_TIME("Database time, ms/s"),
    HEAP("Heap, MiB"),
    LOG_BYTES("WAL bytes each"),
    STATEMENTS("Statements each"),
    OVERVIEW_PAGE("Overview, ms"),
    QUEUE_PAGE("A queue, ms"),
    MESSAGES_PAGE("Messages, ms"),
    WORKFLOW_PAGE("A workflow, ms"),
    DEAD_LETTERS_PAGE("Dead letters, ms"),
    HISTORY_PAGE("History, ms"),
    SCHEDULES_PAGE("Schedules, ms"),
    SEARCH_PAGE("Search, ms"),
    STEAL("Steal, %");

    private final String heading;

    Metric(String heading) {
        this.heading = heading;
    }

    public String heading() {
        return heading;
    }

    /** Whole numbers from 100 up, and three significant digits below. A ratio of zero to zero is "n/a". */
    public static String format(double value) {
        if (Double.isNaN(value)) {
            return "n/a";
        }
        if (Math.abs(value) >= 100) {
            return String.format(Locale.ROOT, "%,.0f", value);
        }
        return BigDecimal.valueOf(value)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }
}
