package dev.txqueue.internal.workflow;

import static java.util.Objects.requireNonNull;

import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.store.workflow.Appending;
import dev.txqueue.internal.store.workflow.Appending.Append;
import dev.txqueue.internal.store.workflow.Appending.Appended;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Lets the entries of different workflows share a commit. Whoever finds nobody writing writes for all that wait. */
final class GroupCommit {

    /** A larger entry would hold up the others. */
    private static final int MAX_SHARED_BYTES = 64 << 10;

    private static final Logger log = LoggerFactory.getLogger(GroupCommit.class);

    /** An entry, and what became of it. */
    private static final class Pending {
        final Append append;

        @Nullable
        Appended result;

        Pending(Append append) {
            this.append = append;
        }
    }

    private final Sessions sessions;
    private final Appending appending;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition written = lock.newCondition();
    private List<Pending> waiting = new ArrayList<>();
    private boolean writing;

    GroupCommit(Sessions sessions, Appending appending) {
        this.sessions = sessions;
        this.appending = appending;
    }

    /**
     * Returns once the entry is durable or its lease is known to be lost. What a group could not write is tried alone. If
     * the group did commit it, and only the answer was lost, its key is taken and this throws.
     */
    Appended append(Append append) {
        Appended shared = append.entry().size() > MAX_SHARED_BYTES ? Appended.FENCED : share(new Pending(append));
        return shared != Appended.FENCED
                ? shared
                : sessions.transact(session -> appending.append(session, List.of(append), true))
                        .get(0);
    }

    private Appended share(Pending own) {
        List<Pending> group;
        lock.lock();
        try {
            waiting.add(own);
            while (writing && own.result == null) {
                written.awaitUninterruptibly();
            }
            if (own.result != null) {
                return own.result;
            }
            writing = true;
            group = waiting;
            waiting = new ArrayList<>();
        } finally {
            lock.unlock();
        }
        write(group);
        return requireNonNull(own.result);
    }

    private void write(List<Pending> group) {
        List<Appended> results = List.of();
        try {
            results = sessions.call(session -> appending.append(
                    session, group.stream().map(it -> it.append).toList(), false));
        } catch (DataAccessException e) {
            log.debug("The records of {} workflows could not share a commit", group.size(), e);
        } finally {
            lock.lock();
            try {
                for (int i = 0; i < group.size(); i++) {
                    group.get(i).result = results.isEmpty() ? Appended.FENCED : results.get(i);
                }
                writing = false;
                written.signalAll();
            } finally {
                lock.unlock();
            }
        }
    }
}
