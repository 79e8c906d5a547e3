package dev.txqueue.internal.store.postgres;

import dev.txqueue.internal.jdbc.Broadcast;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.store.Sending;
import dev.txqueue.internal.store.dialect.Dialect;
import dev.txqueue.internal.store.journal.JournalWriting;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Unblocker;
import dev.txqueue.internal.store.lease.Unblocking;
import dev.txqueue.internal.store.workflow.Appending;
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

    /** A list as one array leaves one statement to prepare and plan, whatever its length. */
    @Override
    public String complete(String statement) {
        return statement
                .replaceAll("IN \\(:(ids|tokens)\\)", "= ANY (:$1::bigint[])")
                .replace("IN (:keys)", "= ANY (:keys::text[])");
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
    public Appending appending() {
        return new PostgresAppending();
    }

    @Override
    public JournalWriting journalWriting() {
        return new PostgresJournalWriting();
    }

    @Override
    public Unblocking unblocking() {
        return new PostgresUnblocking();
    }

    @Override
    public Leasing leasing(String node, Unblocker unblocker) {
        return new PostgresLeasing(node, unblocker);
    }

    @Override
    public boolean inspectsManyQueues() {
        return true;
    }

    @Override
    public Optional<Broadcast> broadcast(Sessions listening, Sessions sending, String schema, String node) {
        return Optional.of(new PostgresBroadcast(listening, sending, schema, node));
    }
}
