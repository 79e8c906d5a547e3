package dev.txqueue.internal.store.postgres;

import dev.txqueue.internal.jdbc.Broadcast;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.store.Sending;
import dev.txqueue.internal.store.dialect.Dialect;
import dev.txqueue.internal.store.lease.Leasing;
import java.util.List;
import java.util.Optional;

/** PostgreSQL 14 and later. */
public final class PostgresDialect implements Dialect {

    @Override
    public String name() {
        return "postgresql";
    }

    @Override
    public List<String> statementFolders() {
        return List.of("common", name());
    }

    @Override
    public String tablePrefix(String schema) {
        return '"' + schema + "\".";
    }

    @Override
    public String now() {
        return "(date_part('epoch', statement_timestamp()) * 1000000)::bigint";
    }

    @Override
    public Sending sending(Sessions side) {
        return new PostgresSending();
    }

    @Override
    public Leasing leasing(String node) {
        return new PostgresLeasing(node);
    }

    @Override
    public Optional<Broadcast> broadcast(Sessions listening, Sessions sending, String schema, String node) {
        return Optional.of(new PostgresBroadcast(listening, sending, schema, node));
    }
}
