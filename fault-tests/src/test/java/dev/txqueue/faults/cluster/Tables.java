package dev.txqueue.faults.cluster;

import dev.txqueue.DeadLetter.Reason;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.faults.history.History.Effect;
import dev.txqueue.faults.history.History.Leftover;
import dev.txqueue.faults.history.History.StepEffect;
import dev.txqueue.faults.node.Ticks;
import dev.txqueue.faults.node.Workflows;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The harness's tables, and a view of the queue's own that does not rely on the code under test. */
public record Tables(Database database) {

    private static final Pattern MESSAGE = Pattern.compile("\"message\":(\\d+)");

    /** The effects have no key, which would turn a second effect into a harmless failure. */
    public void create() {
        TestDatabase direct = database.direct();
        direct.createTable("ledger", "first_message int NOT NULL");
        direct.createTable("effect", "message int NOT NULL, started_at bigint NOT NULL");
        direct.createTable("tick", "started_at bigint NOT NULL");
        direct.createTable(
                "step_effect", "message int NOT NULL, name varchar(20) NOT NULL, started_at bigint NOT NULL");
    }

    public long newestId() {
        return jdbc().sql("SELECT coalesce(max(id), 0) FROM " + messages())
                .query(Long.class)
                .single();
    }

    /** How many messages up to this id are left in each queue that has any, apart from dead letters. */
    public Map<String, Long> unsettledUpTo(long id) {
        Map<String, Long> counts = new TreeMap<>();
        jdbc().sql("SELECT queue, count(*) FROM " + messages()
                        + " WHERE id <= ? AND dead_reason IS NULL GROUP BY queue")
                .param(id)
                .query(row -> {
                    counts.put(new String(row.getBytes(1), StandardCharsets.UTF_8), row.getLong(2));
                });
        return counts;
    }

    /** A send that its sender gave up on may still commit. Building an index waits for every such transaction. */
    public void awaitOpenSends() {
        jdbc().sql("CREATE INDEX ledger_first ON ledger (first_message)").update();
    }

    public List<Leftover> crashed() {
        return leftovers(" WHERE dead_reason = 'CRASHED'");
    }

    List<Leftover> leftovers() {
        return leftovers("");
    }

    Set<Integer> ledger() {
        return jdbc().sql("SELECT first_message FROM ledger")
                .query(Integer.class)
                .set();
    }

    List<Effect> effects() {
        return jdbc().sql("SELECT message, started_at FROM effect")
                .query((row, number) -> new Effect(row.getInt(1), row.getLong(2)))
                .list();
    }

    Set<Long> tickEffects() {
        return jdbc().sql("SELECT started_at FROM tick").query(Long.class).set();
    }

    List<StepEffect> stepEffects() {
        return jdbc().sql("SELECT message, name, started_at FROM step_effect")
                .query((row, number) -> new StepEffect(row.getInt(1), row.getString(2), row.getLong(3)))
                .list();
    }

    private List<Leftover> leftovers(String where) {
        return jdbc().sql("SELECT id, dead_reason, substring(payload FROM 1 FOR 200) FROM " + messages() + where)
                .query((row, number) -> {
                    String payload = new String(row.getBytes(3), StandardCharsets.UTF_8);
                    String message = MESSAGE.matcher(payload)
                            .results()
                            .findFirst()
                            .orElseThrow()
                            .group(1);
                    String reason = row.getString(2);
                    return new Leftover(
                            row.getLong(1), Integer.parseInt(message), reason == null ? null : Reason.valueOf(reason));
                })
                .list();
    }

    /** Leaves out the ticks, which never end, and the calls that were ordered to become dead letters. */
    private String messages() {
        return """
   (SELECT id, queue, dead_reason, payload FROM %s
    WHERE queue NOT LIKE '%s%%' AND (queue <> '%s' OR coalesce(dead_reason, '') <> '%s')) message_rows""".formatted(database.messageTable(), Ticks.QUEUE, Workflows.PART, Reason.REJECTED);
    }

    private JdbcClient jdbc() {
        return database.direct().jdbc();
    }
}
