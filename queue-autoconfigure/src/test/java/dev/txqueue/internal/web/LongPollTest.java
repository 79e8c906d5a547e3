package dev.txqueue.internal.web;

import static dev.txqueue.conformance.fixture.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Lease;
import dev.txqueue.conformance.fixture.Patience;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.receive.LongPolls;
import dev.txqueue.internal.store.lease.Leasing;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import tools.jackson.databind.JsonNode;

/** Each server has two threads for requests. */
class LongPollTest {

    private static final String TOKEN = "0123456789abcdef01234567";
    private static final String POLL = "{'queue': '%s', 'maxWait': '5m', 'leaseDuration': '5m'}";
    private static final String SETTINGS = Server.BOTH_ON + """
            server.tomcat.threads.max=2 server.tomcat.threads.min-spare=1
            txqueue.web.access.authorities.payloads=ROLE_OPS txqueue.web.access.authorities.act=ROLE_OPS
            txqueue.web.access.tokens.script.rights=act,payloads txqueue.web.access.tokens.script.secret=""" + TOKEN + " ";
    private static final TestDatabase DATABASE = TestDatabase.create();

    /** By the header X-Poll, how many requests have left the filters without an answer. */
    private static final Map<String, Integer> PARKED = new ConcurrentHashMap<>();

    private static final Map<String, Integer> ENDED = new ConcurrentHashMap<>();

    @AutoClose
    static final Server SERVER = start(DATABASE, "");

    private record Unparking(String name) implements AsyncListener {

        @Override
        public void onComplete(AsyncEvent event) {
            ENDED.merge(name, 1, Integer::sum);
        }

        @Override
        public void onTimeout(AsyncEvent event) {}

        @Override
        public void onError(AsyncEvent event) {}

        @Override
        public void onStartAsync(AsyncEvent event) {}
    }

    static class Parking {

        @Bean
        FilterRegistrationBean<Filter> parking() {
            FilterRegistrationBean<Filter> outermost = new FilterRegistrationBean<>((request, response, chain) -> {
                String name = ((HttpServletRequest) request).getHeader("X-Poll");
                chain.doFilter(request, response);
                if (request.isAsyncStarted() && name != null) {
                    PARKED.merge(name, 1, Integer::sum);
                    request.getAsyncContext().addListener(new Unparking(name));
                }
            });
            outermost.setOrder(Ordered.HIGHEST_PRECEDENCE);
            return outermost;
        }
    }

    @Test
    void morePollsWaitThanTheServerHasThreadsAndEachGetsItsOwnMessage() {
        List<CompletableFuture<Client.Answer>> polls =
                Stream.generate(() -> park(script(SERVER), "many")).limit(20).toList();

        SERVER.outbox().queue("many").sendAll(IntStream.range(0, 20).boxed().toList());

        assertThat(polls)
                .map(poll -> only(poll).get("payload").asInt())
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 20).boxed().toList());
    }

    @Test
    void aDelayedMessageARetryAndTheNextOfAKeyEachEndAWait() {
        CompletableFuture<Client.Answer> delayed = park(script(SERVER), "later");
        SERVER.outbox()
                .queue("later")
                .orderingKey("k")
                .delay(Duration.ofMillis(300))
                .sendAll(List.of(1, 2));
        String first = only(delayed).get("receipt").asString();

        CompletableFuture<Client.Answer> retried = park(script(SERVER), "later");
        script(SERVER)
                .post("/nack", "{'receipt': '%s', 'retryAfter': '200ms'}", first)
                .ok();
        assertThat(only(retried).get("attempt").asInt()).isEqualTo(2);

        CompletableFuture<Client.Answer> next = park(script(SERVER), "later");
        script(SERVER)
                .post("/ack", "{'receipt': '%s'}", only(retried).get("receipt").asString())
                .ok();
        assertThat(only(next).get("payload").asInt()).isEqualTo(2);
    }

    @Test
    void anotherNodesSendEndsAWait() {
        try (Server other = Server.start(DATABASE, "")) {
            CompletableFuture<Client.Answer> poll = park(script(SERVER), "remote");
            other.outbox().send("remote", 7);
            assertThat(only(poll).get("payload").asInt()).isEqualTo(7);
        }
    }

    @Test
    void aSignedInUserGetsALargeMessageWithTheApplicationsHeaders() {
        String text = "x".repeat(6_000_000);
        CompletableFuture<Client.Answer> poll = park(SERVER.api().as("OPS", "pass"), "large");

        SERVER.outbox().send("large", List.of(text));

        assertThat(only(poll).at("/payload/0").asString()).hasSameSizeAs(text);
        assertThat(poll.join().header("X-Frame-Options")).isEqualTo("DENY");
        assertThat(poll.join().header("Cache-Control")).isEqualTo("no-store");
    }

    @Test
    void aWaitThatRunsOutAnswersWithNoMessageAndTakesNoneLater() {
        assertThat(script(SERVER)
                        .post("/receive", "{'queue': 'quiet', 'maxWait': '100ms'}")
                        .ok()
                        .get("messages"))
                .isEmpty();

        SERVER.outbox().send("quiet", 1);
        JsonNode answer = script(SERVER).post("/receive", POLL, "quiet").ok();
        assertThat(answer.at("/messages/0/redelivered").asBoolean()).isFalse();
    }

    @Test
    void strangersAndBadWaitsAreRefusedAtOnce() {
        SERVER.api().post("/receive", POLL, "refused").isProblem(401, "needs a token");
        SERVER.api().bearing("wrong").post("/receive", POLL, "refused").isProblem(401, "not known");
        for (String wait : List.of("'-1s'", "'31s'", "'6m', 'leaseDuration': '1h'", "20")) {
            script(SERVER)
                    .post("/receive", "{'queue': 'refused', 'maxWait': " + wait + "}")
                    .isProblem(400, "'maxWait' must be");
        }
    }

    @Test
    void clientsThatHaveGoneCostAMessageOneLeaseAtMost() throws IOException {
        for (int i = 0; i < 6; i++) {
            abandonPoll("gone");
        }
        long id = SERVER.outbox().queue("gone").send(1).id();
        await().until(() -> ENDED.getOrDefault("gone", 0) == 6);

        assertThat(script(SERVER).post("/receive", POLL, "gone").ok().get("messages"))
                .hasSize(1);
        assertThat(SERVER.admin().find(id).orElseThrow().deliveries()).hasSizeLessThanOrEqualTo(1);
    }

    @Test
    void aMessageWhoseLeaseRanOutEndsAWait() {
        SERVER.outbox().send("lapsed", 1);
        Lease lease =
                SERVER.receiver().receive("lapsed", 1, Duration.ofHours(1)).get(0);
        CompletableFuture<Client.Answer> poll = park(script(SERVER), "lapsed");

        lease.extend(Duration.ofMillis(1));

        assertThat(only(poll).get("redelivered").asBoolean()).isTrue();
    }

    @Test
    void wakeUpsAloneEndAWait() {
        Store store = SERVER.context().getBean(Store.class);
        Leasing blind = (Leasing) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Leasing.class},
                (proxy, sweep, arguments) -> store.leasing().sweep((Session) arguments[0], List.of()));
        LongPolls polls = new LongPolls(
                SERVER.receiver(), store.side(), blind, store.leases(), store.wakeups(), Duration.ofHours(1));
        try {
            CompletableFuture<List<Lease>> poll = polls.await("woken", 1, Duration.ofHours(1), Duration.ofHours(1));
            // Not delayed: a look for such a message may come too early, and only a sweep makes up for that.
            SERVER.outbox().send("woken", 1);
            assertThat(poll).succeedsWithin(Patience.PATIENCE).matches(leases -> leases.size() == 1);
        } finally {
            polls.stop();
        }
    }

    @Test
    void aLeaseThatFailsEndsTheWaitWithAProblemAndLosesNothing() {
        DATABASE.jdbc()
                .sql("ALTER TABLE txqueue.lease ADD CHECK (queue <> 'failing')")
                .update();
        CompletableFuture<Client.Answer> poll = park(script(SERVER), "failing");

        SERVER.outbox().send("failing", 1);

        assertThat(poll).succeedsWithin(Patience.PATIENCE);
        poll.join().isProblem(503, "The database failed");
        assertThat(SERVER.admin().stats("failing").ready()).isOne();
    }

    @Test
    void aGracefulShutdownAnswersTheWaitingPolls() {
        CompletableFuture<Client.Answer> poll;
        try (Server server =
                start(DATABASE, "server.shutdown=graceful spring.lifecycle.timeout-per-shutdown-phase=5m")) {
            poll = park(script(server), "closing");
            Patience.inBackground(() -> {
                server.close();
                return true;
            });
            assertThat(poll).succeedsWithin(Patience.PATIENCE);
        }
        assertThat(poll.join().ok().get("messages")).isEmpty();
    }

    private static Server start(TestDatabase database, String settings) {
        return Server.start(
                database,
                SETTINGS + settings,
                SpringSecurityTest.SignIn.class,
                SpringSecurityTest.Rules.class,
                Parking.class);
    }

    private static Client script(Server server) {
        return server.api().bearing(TOKEN);
    }

    private static CompletableFuture<Client.Answer> park(Client client, String queue) {
        int before = PARKED.getOrDefault(queue, 0);
        CompletableFuture<Client.Answer> poll =
                Patience.inBackground(() -> client.with("X-Poll", queue).post("/receive", POLL, queue));
        await().until(() -> PARKED.getOrDefault(queue, 0) > before);
        return poll;
    }

    private static void abandonPoll(String queue) throws IOException {
        int before = PARKED.getOrDefault(queue, 0);
        String body = "{\"queue\": \"%s\", \"maxWait\": \"3s\", \"leaseDuration\": \"3s\"}".formatted(queue);
        String request = String.join(
                "\r\n",
                "POST /txqueue/api/receive HTTP/1.1",
                "Host: 127.0.0.1",
                "Authorization: Bearer " + TOKEN,
                "Content-Type: application/json",
                "X-Poll: " + queue,
                "Content-Length: " + body.length(),
                "",
                body);
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), SERVER.port())) {
            socket.getOutputStream().write(request.getBytes(UTF_8));
            await().until(() -> PARKED.getOrDefault(queue, 0) > before);
        }
    }

    private static JsonNode only(CompletableFuture<Client.Answer> poll) {
        assertThat(poll).succeedsWithin(Patience.PATIENCE);
        JsonNode messages = poll.join().ok().get("messages");
        assertThat(messages).hasSize(1);
        return messages.get(0);
    }
}
