package dev.txqueue.internal.store.h2;

import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.store.Sending;
import dev.txqueue.internal.store.portable.PortableDialect;
import java.util.Locale;

/**
 * H2 2.2 and later.
 *
 * @param foldsToUpperCase whether the database stores unquoted names in upper case
 */
public record H2Dialect(boolean foldsToUpperCase) implements PortableDialect {

    @Override
    public String name() {
        return "h2";
    }

    /** The name as the database would store it unquoted, so that people can write it that way. */
    public String stored(String name) {
        return foldsToUpperCase ? name.toUpperCase(Locale.ROOT) : name;
    }

    @Override
    public String tablePrefix(String schema) {
        return '"' + stored(schema) + "\".";
    }

    /** The migration says why H2 needs a clock of TxQueue's own. It moves even within a statement. */
    @Override
    public String now() {
        return "CAST(extract(EPOCH FROM ${t}clock_time()) * 1000000 AS bigint)";
    }

    @Override
    public Sending sending(Sessions side) {
        return new H2Sending();
    }
}
