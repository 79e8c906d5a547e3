package dev.txqueue.internal.message;

import dev.txqueue.internal.payload.Encoded;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A whole message, as it stood when it was leased. */
public final class StoredMessage extends MessageRow {

    private static final int CONTENT_COLUMNS = 5;

    private final Content content;
    private final long size;

    /** Reads the statements' {@code message-columns}. */
    public StoredMessage(ResultSet row) throws SQLException {
        super(row, CONTENT_COLUMNS);
        content = new Content(
                row.getString(1), row.getString(2), row.getString(3), new Encoded(row.getString(4), row.getBytes(5)));
        size = content.size();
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
