package dev.txqueue.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.txqueue.Destination;
import dev.txqueue.Limits;
import dev.txqueue.Outbox;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Variant;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.core.NestedExceptionUtils;

/** Each rule about a send is written in Java and once more in the SQL function. This one table holds both to it. */
class SendRulesTest {

    private static final Duration CENTURY = Limits.LONGEST_DURATION;
    private static final String ACCEPTED = "";

    @AutoClose
    private static final Cluster CLUSTER = Variant.POSTGRESQL.cluster();

    private static final Node NODE = CLUSTER.start(CLUSTER.application().settings("txqueue.max-payload-size=1KB"));

    /** @param refusal what both refusals say */
    record Case(String refusal, String sqlArguments, Consumer<Outbox> java) {

        @Override
        public String toString() {
            return sqlArguments;
        }
    }

    static Stream<Case> cases() {
        return Stream.of(
                queue(ACCEPTED, "😀".repeat(128)),
                queue("128 characters", "q".repeat(129)),
                queue("empty", ""),
                queue("reserved", "txqueue.mine"),
                queue("white space", " q"),
                queue("white space", "q\u2003"),
                queue("control characters", "a\u0085b"),
                new Case(ACCEPTED, "'q', repeat('1', 1024)", outbox -> outbox.send("q", "x".repeat(1022))),
                new Case(
                        "txqueue.max-payload-size",
                        "'q', repeat('1', 1025)",
                        outbox -> outbox.send("q", "x".repeat(1023))),
                option(
                        "delay and at",
                        "delay => '1s', at => now()",
                        to -> to.delay(Duration.ofSeconds(1)).at(Instant.now())),
                option(ACCEPTED, "delay => '36525 days'", to -> to.delay(CENTURY)),
                option("delay must be", "delay => '36526 days'", to -> to.delay(CENTURY.plusDays(1))),
                option("delay must be", "delay => '-1s'", to -> to.delay(Duration.ofSeconds(-1))),
                option(ACCEPTED, "ttl => '1 ms'", to -> to.ttl(Duration.ofMillis(1))),
                option("ttl must be", "ttl => '0'", to -> to.ttl(Duration.ZERO)),
                option(ACCEPTED, "at => 'epoch'", to -> to.at(Instant.EPOCH)),
                option("at must be", "at => 'infinity'", to -> to.at(Instant.MAX)),
                option(
                        "conflict",
                        "ordering_key => 'k', group_key => 'g'",
                        to -> to.orderingKey("k").group("g")),
                option(ACCEPTED, "ordering_key => repeat(' ', 512)", to -> to.orderingKey(" ".repeat(512))),
                option(ACCEPTED, "debounce_key => 'k', quiet => '0'", to -> to.debounce("k", Duration.ZERO)),
                option(
                        "quiet period must be",
                        "debounce_key => 'k', quiet => '-1s'",
                        to -> to.debounce("k", Duration.ofSeconds(-1))),
                option(
                        "shorter than the quiet",
                        "debounce_key => 'k', quiet => '1s', longest_wait => '0'",
                        to -> to.debounce("k", Duration.ofSeconds(1), Duration.ZERO)),
                option(
                        "debounce conflicts",
                        "debounce_key => 'k', quiet => '0', dedup_key => 'd'",
                        to -> to.dedupKey("d").debounce("k", Duration.ZERO)),
                option(
                        "debounce conflicts",
                        "debounce_key => 'k', quiet => '0', delay => '1s'",
                        to -> to.debounce("k", Duration.ZERO).delay(Duration.ofSeconds(1))),
                option("empty", "group_key => ''", to -> to.group("")),
                option("512 characters", "dedup_key => repeat('k', 513)", to -> to.dedupKey("k".repeat(513))),
                option("white space", "headers => '{\"h \": \"v\"}'", to -> to.header("h ", "v")),
                option("must not be null", "headers => '{\"h\": null}'", to -> to.header("h", null)),
                option(
                        ACCEPTED,
                        "headers => jsonb_build_object('h', repeat('v', 65535))",
                        to -> to.header("h", "v".repeat(65535))),
                option(
                        "the limit of 6",
                        "headers => jsonb_build_object('h', repeat('v', 65536))",
                        to -> to.header("h", "v".repeat(65536))));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void javaAndSqlAgree(Case rule) {
        Runnable java = () -> rule.java().accept(NODE.outbox());
        Runnable sql = () -> CLUSTER.longs("SELECT id FROM txqueue.send(" + rule.sqlArguments() + ")");

        assertThat(List.of(java, sql)).allSatisfy(send -> {
            if (rule.refusal().equals(ACCEPTED)) {
                assertThatNoException().isThrownBy(send::run);
            } else {
                assertThat(NestedExceptionUtils.getMostSpecificCause(catchThrowable(send::run)))
                        .hasMessageContaining(rule.refusal());
            }
        });
    }

    private static Case queue(String refusal, String name) {
        return new Case(refusal, "'" + name + "', '1'", outbox -> outbox.send(name, 1));
    }

    private static Case option(String refusal, String sql, UnaryOperator<Destination> java) {
        return new Case(
                refusal,
                "'q', '1', " + sql,
                outbox -> java.apply(outbox.queue("q")).send(1));
    }
}
