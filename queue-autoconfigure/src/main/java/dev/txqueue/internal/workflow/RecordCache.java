package dev.txqueue.internal.workflow;

import dev.txqueue.internal.jdbc.Sessions;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The logs of long workflows that last ran on this node, so that a replay need not read thousands of entries again. */
final class RecordCache {

    private static final long MAX_BYTES = Math.min(Runtime.getRuntime().maxMemory() / 32, 64 << 20);

    /** Fewer cost little more to read than the check that they are still current. */
    private static final int MIN_ENTRIES = 32;

    private final Sessions sessions;
    private final Map<Long, RecordLog> oldestFirst = new LinkedHashMap<>();
    private long bytes;

    RecordCache(Sessions sessions) {
        this.sessions = sessions;
    }

    /** A workflow's log as the database has it. No other delivery gets the same object until it is put back. */
    RecordLog take(long workflow) {
        RecordLog cached = remove(workflow);
        return sessions.call(session ->
                cached != null && cached.catchUp(session, workflow) ? cached : RecordLog.readForRun(session, workflow));
    }

    synchronized void putBack(long workflow, RecordLog log) {
        if (log.nextOrdinal() >= MIN_ENTRIES && log.bytes() <= MAX_BYTES) {
            remove(workflow);
            oldestFirst.put(workflow, log);
            bytes += log.bytes();
            while (bytes > MAX_BYTES) {
                remove(oldestFirst.keySet().iterator().next());
            }
        }
    }

    private synchronized @Nullable RecordLog remove(long workflow) {
        RecordLog log = oldestFirst.remove(workflow);
        bytes -= log == null ? 0 : log.bytes();
        return log;
    }
}
