package dev.txqueue.internal.store.h2;

import dev.txqueue.internal.jdbc.Broadcast;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.store.Sending;
import dev.txqueue.internal.store.dialect.Dialect;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Unblocker;
import dev.txqueue.internal.store.lease.Unblocking;
import dev.txqueue.internal.store.portable.PortableAppending;
import dev.txqueue.internal.store.portable.PortableLeasing;
import dev.txqueue.internal.store.portable.PortableUnblocking;
import dev.txqueue.internal.store.workflow.Appending;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * H2 2.2 and later.
 *
 * @param foldsToUpperCase whether the database stores unquoted names in upper case
 */
public record H2Dialect(boolean foldsToUpperCase) implements Dialect {

    @Override
    public String name() {
        return "h2";
    }

    @Override
    public List<String> statementFolders() {
        return List.of("common", "portable", name());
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

    @Override
    public Appending appending() {
        return new PortableAppending();
    }

    @Override
    public Unblocking unblocking() {
        return new PortableUnblocking();
    }

    @Override
    public Leasing leasing(String node, Unblocker unblocker) {
        return new PortableLeasing(node, unblocker);
    }

    @Override
    public Optional<Broadcast> broadcast(Sessions listening, Sessions sending, String schema, String node) {
        return Optional.empty();
    }
}
