package dev.txqueue.internal.store.journal;

import dev.txqueue.MessageDetails;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Failure;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.payload.Encoded;
import org.jspecify.annotations.Nullable;

/** One call of a handler: a log line, its progress or a checkpoint. */
public record JournalWrite(
        long id,
        long token,
        @Nullable String line,
        MessageDetails.@Nullable Progress progress,
        @Nullable Encoded checkpoint) {

    private static final int LINE_LENGTH = 4000;

    public static JournalWrite ofLine(MessageRow message, String line) {
        return new JournalWrite(message.id(), message.token(), Failure.storable(line, LINE_LENGTH), null, null);
    }

    public static JournalWrite ofProgress(MessageRow message, long done, long total) {
        return new JournalWrite(message.id(), message.token(), null, new MessageDetails.Progress(done, total), null);
    }

    public static JournalWrite ofCheckpoint(MessageRow message, Encoded state) {
        return new JournalWrite(message.id(), message.token(), null, null, state);
    }

    public Sql bindTo(Sql statement) {
        return statement
                .with("id", id)
                .with("token", token)
                .with("line", line)
                .with("done", progress == null ? null : progress.done())
                .with("total", progress == null ? null : progress.total())
                .with("codec", checkpoint == null ? null : checkpoint.codec())
                .with("checkpoint", checkpoint == null ? null : checkpoint.bytes());
    }
}
