package dev.txqueue.internal.message;

import dev.txqueue.internal.payload.Encoded;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A whole message, as it stood when it was leased. */
public final class StoredMessage extends MessageRow {

    private static final int CONTENT_COLUMNS = 6;

    private final long enqueuedAt;
    private final Content content;
    private final long size;

    /** Reads the statements' {@code message-columns}. */
    public StoredMessage(ResultSet row) throws SQLException {
        super(row, CONTENT_COLUMNS);
        enqueuedAt = row.getLong(1);
        content = new Content(
                row.getString(2), row.getString(3), row.getString(4), new Encoded(row.getString(5), row.getBytes(6)));
        size = content.size();
    }

    public long enqueuedAt() {
        return enqueuedAt;
    }

    public Content content() {
        return content;
    }

    public @Nullable String type() {
        return content.type();
    }

    public @Nullable String sourceType() {
        return content.sourceType();
    }

    public @Nullable String headers() {
        return content.headers();
    }

    public Encoded payload() {
        return content.payload();
    }

    public long size() {
        return size;
    }
}
