package dev.txqueue.internal.web;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txqueue.MessageDetails;
import dev.txqueue.MessageState;
import dev.txqueue.Priority;
import dev.txqueue.QueueListener;
import dev.txqueue.databases.InstalledProgram;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.web.protocol.RequestFields;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import tools.jackson.databind.JsonNode;

/** Sending and receiving, in an application whose own web and Jackson settings would spoil the API if they reached it. */
class MessagingApiTest {

    private static final String TOKEN = "0123456789abcdef01234567";
    private static final TestDatabase DATABASE = TestDatabase.create();

    @AutoClose
    static final Server SERVER =
            Server.start(DATABASE, Server.OPEN_ON_LOOPBACK + """
            server.servlet.context-path=/shop spring.mvc.servlet.path=/mvc txqueue.web.path=admin/queues/
            spring.jackson.property-naming-strategy=UPPER_SNAKE_CASE spring.jackson.serialization.indent-output=true
            spring.jackson.json.write.write-numbers-as-strings=true txqueue.max-payload-size=1KB
            txqueue.queues.nacked.retry.max-attempts=1
            txqueue.web.access.tokens.script.rights=payloads,act txqueue.web.access.tokens.script.secret=""" + TOKEN, SwallowsErrors.class, Invoices.class);

    private final Client api = SERVER.client("/shop/admin/queues/api");

    @RestControllerAdvice
    static class SwallowsErrors {
        @ExceptionHandler
        ResponseEntity<String> any(Exception e) {
            return ResponseEntity.ok("All is well");
        }
    }

    record Invoice(long number) {}

    record Refund(long number) {}

    static class Invoices {
        final List<Object> seen = new CopyOnWriteArrayList<>();

        @QueueListener("billing")
        void invoice(Invoice invoice) {
            seen.add(invoice);
        }

        @QueueListener(value = "billing", topic = "money")
        void refund(Refund refund) {
            seen.add(refund);
        }
    }

    @Test
    void aTypeNameChoosesTheJavaListener() {
        api.post("/messages", "{'queue': 'billing', 'type': 'Invoice', 'payload': {'NUMBER': 9007199254740993}}")
                .ok();
        api.post("/messages", "{'topic': 'money', 'type': 'Refund', 'payload': {'NUMBER': 2}}")
                .ok();

        await().untilAsserted(() -> assertThat(SERVER.context().getBean(Invoices.class).seen)
                .containsExactlyInAnyOrder(new Invoice(9007199254740993L), new Refund(2)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"n": 123456789012345678901234567890, "price": 1.10, "e": 1E400, "z": -0}
            9007199254740993
            "ü 🙂 \\u0000 \\" </script>"
            [ ]
            false
            """)
    void aPayloadComesBackAsItWasWritten(String payload) {
        String first = id(api.post("/messages", "{'queue': 'exact', 'payload': %s}", payload));
        String second = id(api.post("/messages", "{'payload':\n%s ,'queue': 'exact'}", payload));

        for (String id : List.of(first, second)) {
            assertThat(api.get("/messages/" + id).ok().get("payloadText").asString())
                    .isEqualTo(payload);
        }
        assertThat(api.post("/receive", "{'queue': 'exact', 'max': 2, 'leaseDuration': '1h'}")
                        .text())
                .contains("\"payload\":" + payload + "}");
    }

    @Test
    void bytesThatAreNotJsonTravelAsBase64() {
        String id = id(api.post("/messages", "{'queue': 'bytes', 'payloadBase64': '/wAB'}"));
        assertThat(api.get("/messages/" + id).ok().get("payloadBase64").asString())
                .isEqualTo("/wAB");
        SERVER.outbox().send("bytes", "1, \"receipt\": \"forged\"".getBytes());

        JsonNode messages =
                api.post("/receive", "{'queue': 'bytes', 'max': 9}").ok().get("messages");

        assertThat(messages.findValuesAsString("payloadBase64"))
                .containsExactly("/wAB", "MSwgInJlY2VpcHQiOiAiZm9yZ2VkIg==");
        assertThat(messages.findValues("payload")).isEmpty();
    }

    @Test
    void aPayloadThatCannotBeDecodedFailsAlone() {
        long spoilt = SERVER.outbox().send("mixed", "spoilt").id();
        SERVER.outbox().send("mixed", "good");
        DATABASE.jdbc()
                .sql("UPDATE txqueue.message SET codec = 'lost' WHERE id = ?")
                .param(spoilt)
                .update();

        JsonNode answer = api.post("/receive", "{'queue': 'mixed', 'max': 2}").ok();

        assertThat(answer.findValuesAsString("payload")).containsExactly("good");
        assertThat(SERVER.admin().find(spoilt).orElseThrow().deliveries())
                .singleElement()
                .satisfies(attempt -> assertThat(attempt.error()).contains("'lost'"));
    }

    @Test
    void everySendOptionIsStored() {
        String send = """
                {'queue': 'a/b; c%%', 'payload': 1, 'delay': 'PT2H', 'ttl': '5m', 'priority': 'HIGH', 'group': 17,
                 'dedupKey': 'once', 'headers': {'tenant': 'acme'}, 'orderingKey': null}""";
        String id = id(api.post("/messages", send));

        MessageDetails stored = SERVER.admin().find(Long.parseLong(id)).orElseThrow();
        assertThat(stored)
                .extracting(
                        MessageDetails::queue, MessageDetails::priority, MessageDetails::group, MessageDetails::headers)
                .containsExactly("a/b; c%", Priority.HIGH, "17", Map.of("tenant", "acme"));
        assertThat(Duration.between(stored.enqueuedAt(), stored.dueAt())).hasHours(2);
        assertThat(Duration.between(stored.dueAt(), stored.expiresAt())).hasMinutes(5);
        assertThat(api.post("/messages", send).text()).isEqualTo("{\"id\":\"" + id + "\",\"duplicate\":true}");
        assertThat(api.get("/messages?queue=a%2Fb%3B+c%25").ok().findValuesAsString("id"))
                .containsExactly(id);
    }

    @Test
    void anotherNodeExtendsAndAcksALeaseOnce() {
        long id = SERVER.outbox().send("acked", "job").id();
        String receipt = receive("acked", "1h");

        try (Server other = Server.start(DATABASE, Server.OPEN_ON_LOOPBACK)) {
            other.api()
                    .post("/extend", "{'receipt': '%s', 'leaseDuration': '2h'}", receipt)
                    .ok();
            assertThat(SERVER.admin().find(id).orElseThrow().state()).isEqualTo(MessageState.RUNNING);
            other.api().post("/ack", "{'receipt': '%s'}", receipt).ok();
        }

        assertThat(SERVER.admin().find(id)).isEmpty();
        api.post("/ack", "{'receipt': '%s'}", receipt).isProblem(409, "settled or lost");
    }

    @Test
    void aLeaseThatRanOutChangesNothing() {
        long id = SERVER.outbox().send("lost", "job").id();
        String receipt = receive("lost", "1h");
        api.post("/extend", "{'receipt': '%s', 'leaseDuration': '1ms'}", receipt)
                .ok();
        await().until(() ->
                !SERVER.receiver().receive("lost", 1, Duration.ofHours(1)).isEmpty());

        for (String operation : List.of("/ack", "/nack", "/extend")) {
            api.post(operation, "{'receipt': '%s'}", receipt).isProblem(409, "settled or lost");
        }
        assertThat(SERVER.admin().find(id).orElseThrow().state()).isEqualTo(MessageState.RUNNING);
    }

    @Test
    void aNackRecordsItsError() {
        SERVER.outbox().send("nacked", "job");

        api.post("/nack", "{'receipt': '%s', 'error': 'No paper'}", receive("nacked", "1h"))
                .ok();

        assertThat(SERVER.admin().deadLetters("nacked", 9))
                .singleElement()
                .extracting("lastError")
                .isEqualTo("No paper");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            /messages | {'queue': 'bad', 'payload': 1, 'dealy': '5m'}       | 'dealy' is unknown
            /messages | {'queue': 'bad', 'payload': 1, 'delay': 30}         | 'delay' must be a duration with a unit
            /messages | {'queue': 'bad', 'payload': 1, 'delay': '-1s'}      | delay must be between zero
            /messages | {'queue': 'bad', 'payload': 1, 'at': '2030-01-01'}  | 'at' must be a time with an offset
            /messages | {'queue': 'bad', 'payload': 1, 'priority': 'top'}   | one of [high, normal, low]
            /messages | {'queue': 'bad', 'payload': 1, 'headers': {'a': 1}} | values are strings
            /messages | {'queue': 'bad', 'payload': 1, 'type': 'txqueue.tick'} | reserved
            /messages | {'queue': 'bad', 'payload': 1, 'topic': 't'}        | exactly one of 'queue' and 'topic'
            /messages | {'queue': 'bad', 'payload': 1, 'queue': 'other'}    | 'queue' is given twice
            /messages | {'queue': 'bad', 'payload': null}                   | exactly one of 'payload'
            /messages | {'queue': 'bad', 'payloadBase64': '*'}              | must be Base64
            /messages | {'queue': 'bad', 'payload': {'a': ['\\x']}}         | not valid JSON at line 1
            /messages | {'queue': 'bad', 'payload': 1                       | not valid JSON
            /messages | {'queue': 'bad', 'payload': 1} {}                   | nothing after it
            /messages | {'queue': ['bad'], 'payload': 1}                    | 'queue' must be a string
            /messages | {'queue': true, 'payload': 1}                       | 'queue' must be a string
            /messages | {'queue': 'bad', 'payload': 1, 'group': 1.5}        | 'group' must be a string
            /receive  | {'queue': 'bad', 'max': 1.5}                        | 'max' must be a string or a whole number
            /receive  | {'queue': 'bad', 'max': ''}                         | 'max' must be a whole number
            /receive  | {'qeue': 'bad'}                                     | 'qeue' is unknown
            /messages | []                                                  | must be a JSON object
            /messages?delay=1h | {'queue': 'bad', 'payload': 1}             | not in the query
            /receive  | {'queue': 'bad', 'max': 1001}                       | from 1 to 1000
            /receive  | {}                                                  | 'queue' is required
            /ack      | {'receipt': 'junk'}                                 | not a lease's receipt
            /messages/99999999999999999999/cancel | {}                      | too large
            """)
    void badInputIsNamedAndChangesNothing(String path, String body, String detail) {
        api.post(path, body).isProblem(400, detail);

        assertThat(SERVER.admin().stats("bad").ready()).isZero();
    }

    @Test
    void sizesAreBounded() {
        byte[] huge = ("{\"queue\": \"big\", \"payload\": \"" + "x".repeat(600_000) + "\"}").getBytes();

        api.send("POST", "/messages", BodyPublishers.ofByteArray(huge)).isProblem(413, "over the limit");
        api.send("POST", "/messages", BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(huge)))
                .isProblem(413, "over the limit");
        api.post("/messages", "{'queue': 'big', 'payload': '%s'}", "x".repeat(1024))
                .isProblem(400, "txqueue.max-payload-size");
        api.post("/messages", "{'queue': 'big', 'payload': %s}", "[".repeat(9999))
                .isProblem(400, "nesting depth");
        String headers =
                IntStream.range(0, 1001).mapToObj("\"%d\": \"\""::formatted).collect(Collectors.joining(","));
        api.post("/messages", "{'queue': 'big', 'payload': 1, 'headers': {%s}}", headers)
                .isProblem(400, "at most 1000 names");
        api.post(
                        "/messages",
                        "{'queue': 'big', 'payload': 1, 'headers': [%s0]}",
                        "0,".repeat(RequestFields.MAX_BYTES / 2))
                .isProblem(400, "characters of JSON");
        assertThat(SERVER.admin().stats("big").ready()).isZero();
    }

    @Test
    void aClientThatSendsAllOfAHugeBodyBeforeItReadsGetsItsRefusal(@TempDir Path directory) throws Exception {
        byte[] huge = ("{\"queue\": \"big\", \"payload\": \"" + "x".repeat(12 << 20) + "\"}").getBytes();
        String file = Files.write(directory.resolve("huge"), huge).toString();
        String url = api.root() + "/messages";
        String script = """
                import sys, urllib.request
                for body in open(sys.argv[2], "rb").read(), open(sys.argv[2], "rb"):
                    try:
                        urllib.request.urlopen(urllib.request.Request(sys.argv[1], body, {"Content-Type": "application/json"}))
                    except urllib.error.HTTPError as error:
                        print(error.read().decode())""";

        assertThat(run(directory, "python3", "-c", script, url, file).lines())
                .hasSize(2)
                .allMatch(line -> line.contains("413"));
        for (String header : List.of("Expect: 100-continue", "Expect:", "Transfer-Encoding: chunked")) {
            assertThat(run(directory, "curl", "-sS", "-H", header, "--json", "@" + file, url))
                    .contains("over the limit");
        }
        api.send("POST", "/messages", BodyPublishers.ofByteArray(huge)).isProblem(413, "over the limit");
        api.send("POST", "/messages", BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(huge)))
                .isProblem(413, "over the limit");
        api.bearing("unknown")
                .send("POST", "/messages", BodyPublishers.ofByteArray(huge))
                .isProblem(401, "not known");
    }

    @Test
    void aBodyFarOverTheLimitIsRefusedUnreadOrCutOff() throws IOException {
        String head = "POST /shop/admin/queues/api/messages HTTP/1.1\r\nHost: localhost\r\n"
                + "Content-Type: application/json\r\n";
        try (Socket socket = new Socket("127.0.0.1", SERVER.port())) {
            socket.getOutputStream().write((head + "Content-Length: 1000000000\r\n\r\n").getBytes());
            assertThat(new String(socket.getInputStream().readNBytes(12))).isEqualTo("HTTP/1.1 413");
        }
        try (Socket socket = new Socket("127.0.0.1", SERVER.port())) {
            OutputStream out = socket.getOutputStream();
            out.write((head + "Transfer-Encoding: chunked\r\n\r\n").getBytes());
            byte[] megabyte = ("100000\r\n" + " ".repeat(1 << 20) + "\r\n").getBytes();
            assertThatThrownBy(() -> {
                        for (int i = 0; i < 1000; i++) {
                            out.write(megabyte);
                        }
                    })
                    .isInstanceOf(IOException.class);
        }
    }

    @Test
    void wrongAddressesAndMethodsGetProblemDetails() {
        api.get("/nothing").isProblem(404, "no such operation");
        api.get("/messages/404404").isProblem(404, "no message 404404");
        Client.Answer answer = api.get("/ack");
        answer.isProblem(405, "takes POST");
        assertThat(answer.header("Allow")).isEqualTo("POST");
    }

    @Test
    void servesItsFilesUnderTheContextPath() {
        Client site = SERVER.client("/shop/admin/queues");

        assertThat(site.get("").header("Location")).isEqualTo("queues/");
        assertThat(site.get("/").header("Content-Security-Policy"))
                .contains("default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")
                .doesNotContain("unsafe");
        assertThat(site.get("/app.js").header("Content-Type")).startsWith("text/javascript");
        assertThat(api.get("/openapi.yaml").text()).startsWith("openapi: 3.1");
        site.get("/Site.class").isProblem(404, "nothing at this address");
    }

    @Test
    void theScriptInTheDocsSendsReceivesAndAcks(@TempDir Path directory) throws Exception {
        String script = Files.readString(Path.of("../docs/http-api.md"))
                .split("```python\n")[1]
                .split("```")[0];

        assertThat(run(directory, "python3", "-c", script)).matches("sent (\\d+)\nresized cat.png\nacked \\1\n");
        assertThat(api.get("/messages?queue=thumbnails").ok().get("messages")).isEmpty();
    }

    private String run(Path directory, String program, String... arguments) throws Exception {
        Path output = directory.resolve("output");
        ProcessBuilder process = new ProcessBuilder(
                        InstalledProgram.require(program).toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        process.command().addAll(List.of(arguments));
        process.environment().putAll(Map.of("TXQUEUE_API", api.root(), "TXQUEUE_TOKEN", TOKEN));
        assertThat(process.start().waitFor(1, TimeUnit.MINUTES)).isTrue();
        return Files.readString(output);
    }

    private String receive(String queue, String duration) {
        return api.post("/receive", "{'queue': '%s', 'leaseDuration': '%s'}", queue, duration)
                .ok()
                .requiredAt("/messages/0/receipt")
                .asString();
    }

    private static String id(Client.Answer sent) {
        return sent.ok().get("id").stringValue();
    }
}
