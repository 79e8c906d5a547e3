package dev.txqueue.databases;

import org.junit.jupiter.api.Assumptions;

/**
 * Which tests run. {@code mvn verify} runs the quick suite, which needs only a JDK and Maven. {@code -Pall} or
 * {@code -Dtest} lifts that limit. A test leaves the quick suite by asking for an {@link InstalledProgram} or a
 * {@link ChildProcess}, or by being marked {@link Slow}.
 */
public final class Suite {

    private Suite() {}

    public static boolean isQuick() {
        return Boolean.getBoolean("test.quick");
    }

    /** In the quick suite, skips the calling test. */
    static void leaveOutOfQuick(String need) {
        Assumptions.assumeFalse(isQuick(), () -> "It needs " + need + ", so it runs only under -Pall");
    }
}
