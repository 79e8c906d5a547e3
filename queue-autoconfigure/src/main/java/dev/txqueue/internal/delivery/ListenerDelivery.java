package dev.txqueue.internal.delivery;

import dev.txqueue.Delivery;
import dev.txqueue.DeliveryStoppedException;
import dev.txqueue.DeliveryStoppedException.Reason;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.store.journal.HandlerJournal;
import dev.txqueue.internal.store.journal.JournalWrite;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.dao.DataAccessException;
import org.springframework.util.Assert;

/** A message as its handler sees it. */
public final class ListenerDelivery extends MessageView implements Delivery {

    private final LeasedMessage leased;

    private final HandlerJournal journal;
    private final Codecs codecs;
    private final boolean rerun;

    ListenerDelivery(LeasedMessage leased, HandlerJournal journal, Codecs codecs) {
        super(leased.message());
        this.leased = leased;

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
        write(JournalWrite.ofLine(message, String.valueOf(line)));
    }

    @Override
    public void progress(long done, long total) {
        Assert.isTrue(done >= 0 && total >= 0, () -> "Progress must not be negative, but is " + done + " of " + total);
        write(JournalWrite.ofProgress(message, done, total));
    }

    @Override
    public void checkpoint(Object state) {
        write(JournalWrite.ofCheckpoint(message, codecs.encode("The checkpoint", state)));
    }

    @Override
    public <T> Optional<T> lastCheckpoint(Class<T> type) {
        return onDatabase(() -> journal.lastCheckpoint(message.id()))
                .flatMap(saved -> Optional.ofNullable(codecs.decodeAs(saved, type)));
    }

    @Override
    public void throwIfStopped() {
        Reason reason = leased.stopReason();
        if (reason != null) {
            throw new DeliveryStoppedException(reason);
        }
    }

    private <T> T onDatabase(Supplier<T> work) {
        try {
            return work.get();
        } catch (DataAccessException e) {
            throwIfStopped(); // on a virtual thread, the interrupt of a stop closes the connection
            throw e;
        }
    }

    private void write(JournalWrite write) {
        leased.wroteJournal();
        if (leased.stopReason() == Reason.TIMEOUT || !onDatabase(() -> journal.write(write))) {
            leased.stop(Reason.LEASE_LOST);
            throwIfStopped();
        }
    }
}
