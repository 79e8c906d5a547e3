package dev.txqueue.internal.delivery;

import dev.txqueue.Delivery;
import dev.txqueue.DeliveryStoppedException;
import dev.txqueue.DeliveryStoppedException.Reason;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.store.Journal;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.dao.DataAccessException;
import org.springframework.util.Assert;

/** A message as its handler sees it. */
public final class ListenerDelivery extends MessageView implements Delivery {

    private final LeasedMessage leased;
    private final Sessions sessions;
    private final Journal journal;
    private final Codecs codecs;
    private final boolean rerun;

    ListenerDelivery(LeasedMessage leased, Sessions sessions, Journal journal, Codecs codecs) {
        super(leased.message());
        this.leased = leased;
        this.sessions = sessions;
        this.journal = journal;
        this.codecs = codecs;
        this.rerun = leased.hasStarted();
    }

    public LeasedMessage leased() {
        return leased;
    }

    @Override
    public boolean isRedelivered() {
        return rerun || super.isRedelivered();
    }

    @Override
    public void log(String line) {
        write(session -> journal.log(session, message, String.valueOf(line)));
    }

    @Override
    public void progress(long done, long total) {
        Assert.isTrue(done >= 0 && total >= 0, () -> "Progress must not be negative, but is " + done + " of " + total);
        write(session -> journal.progress(session, message, done, total));
    }

    @Override
    public void checkpoint(Object state) {
        Encoded encoded = codecs.encode("The checkpoint", state);
        write(session -> journal.checkpoint(session, message, encoded));
    }

    @Override
    public <T> Optional<T> lastCheckpoint(Class<T> type) {
        return transact(session -> journal.lastCheckpoint(session, message.id()))
                .flatMap(saved -> Optional.ofNullable(codecs.decodeAs(saved, type)));
    }

    @Override
    public void throwIfStopped() {
        Reason reason = leased.stopReason();
        if (reason != null) {
            throw new DeliveryStoppedException(reason);
        }
    }

    private <T> T transact(Function<Session, T> work) {
        try {
            return sessions.transact(work);
        } catch (DataAccessException e) {
            throwIfStopped(); // on a virtual thread, the interrupt of a stop closes the connection
            throw e;
        }
    }

    private void write(Function<Session, Boolean> fencedWrite) {
        leased.wroteJournal();
        if (leased.stopReason() == Reason.TIMEOUT || !transact(fencedWrite)) {
            leased.stop(Reason.LEASE_LOST);
            throwIfStopped();
        }
    }
}
