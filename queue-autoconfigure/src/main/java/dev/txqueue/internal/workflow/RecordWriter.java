package dev.txqueue.internal.workflow;

import dev.txqueue.internal.jdbc.GroupCommit;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.store.workflow.Appending;
import dev.txqueue.internal.store.workflow.Appending.Append;
import dev.txqueue.internal.store.workflow.Appending.Appended;
import java.util.List;

/** Commits the entries that have no transaction of their own. Those of different workflows share a commit. */
final class RecordWriter {

    private final Sessions sessions;
    private final Appending appending;
    private final GroupCommit<Append, Appended> commits;

    RecordWriter(Sessions sessions, Appending appending) {
        this.sessions = sessions;
        this.appending = appending;
        this.commits =
                new GroupCommit<>(group -> sessions.call(session -> appending.append(session, group.get(), false)));
    }

    /**
     * Returns once the entry is durable or its lease is known to be lost. If its group committed it, and only the answer
     * was lost, its key is taken and this throws.
     */
    Appended append(Append append) {
        return commits.share(append, append.entry().size())
                .filter(shared -> shared != Appended.FENCED)
                .orElseGet(() -> sessions.transact(session -> appending.append(session, List.of(append), true))
                        .get(0));
    }
}
