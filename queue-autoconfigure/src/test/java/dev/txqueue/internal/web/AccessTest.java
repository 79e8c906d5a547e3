package dev.txqueue.internal.web;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.web.access.Loopback;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.filter.CorsFilter;

/** Who gets in where there is no Spring Security. */
class AccessTest {

    private static final List<String> EVERYTHING = List.of("/", "/app.js", "/data/queues", "/api/queues");
    private static final String SEND = "{'queue': 'guarded', 'payload': 1}";
    private static final TestDatabase DATABASE = TestDatabase.create();

    @AutoClose
    static final Server OPEN = Server.start(
            DATABASE, Server.OPEN_ON_LOOPBACK + "server.forward-headers-strategy=framework", AnyOrigin.class);

    static class AnyOrigin {
        @Bean
        CorsFilter cors() {
            return new CorsFilter(request -> new CorsConfiguration().applyPermitDefaultValues());
        }
    }

    @Test
    void bothAreOffByDefault() {
        try (Server server = Server.start(DATABASE, "txqueue.web.access.loopback=view")) {
            assertThat(EVERYTHING)
                    .map(path -> server.client("/txqueue").get(path).status())
                    .containsOnly(404);
            assertThat(server.api().post("/messages", SEND).status()).isEqualTo(404);
        }
    }

    @Test
    void onceOnTheyAreClosed() {
        try (Server server = Server.start(DATABASE, Server.BOTH_ON)) {
            EVERYTHING.forEach(path -> server.client("/txqueue").get(path).isProblem(403, "txqueue.web.access"));
            server.api().post("/messages", SEND).isProblem(403, "txqueue.web.access");
        }
    }

    @ParameterizedTest
    @CsvSource({"dashboard, 200, 404", "api, 404, 200"})
    void eachIsSwitchedOnByItself(String part, int dashboard, int api) {
        try (Server server = Server.start(DATABASE, "txqueue.web.access.loopback=view txqueue.web." + part + "=on")) {
            assertThat(EVERYTHING)
                    .map(path -> server.client("/txqueue").get(path).status())
                    .containsExactly(dashboard, dashboard, dashboard, api);
            assertThat(server.client("/txqueue/data").post("/receive", "{}").status())
                    .isEqualTo(404);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "Origin, http://localhost:1",
        "Origin, null",
        "Origin, https://example.com",
        "Sec-Fetch-Site, cross-site",
        "Sec-Fetch-Site, same-site"
    })
    void anotherOriginCanNeitherChangeNorRead(String header, String value) {
        for (String root : List.of("/txqueue/api", "/txqueue/data")) {
            Client foreign = OPEN.client(root).with(header, value);
            foreign.post("/messages", SEND).isProblem(403, "");
            foreign.get("/messages").isProblem(403, "");
        }
        assertThat(OPEN.admin().stats("guarded").ready()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"text/plain", "text/plain;application/json", "application/x-www-form-urlencoded"})
    void whatAFormCanSendIsRefused(String type) {
        OPEN.api().with("Content-Type", type).post("/messages", SEND).isProblem(415, "application/json");
    }

    @Test
    void itsOwnOriginIsAccepted() {
        OPEN.api()
                .with("Origin", "http://127.0.0.1:" + OPEN.port())
                .post("/messages", "{'queue': 'own', 'payload': 1}")
                .ok();

        assertThat(OPEN.admin().stats("own").ready()).isOne();
    }

    @ParameterizedTest
    @CsvSource({
        "HTTP/1.1, localhost:8080, loopback\"",
        "HTTP/1.1, [::1], loopback\"",
        "HTTP/1.1, example.com, other than localhost",
        "HTTP/1.1, localhost.example.com, other than localhost",
        "HTTP/1.1, 127.0.0.1.example.com, other than localhost",
        "HTTP/1.0, 127.0.0.1:8080, through a proxy"
    })
    void loopbackLooksAtTheHostAndTheProtocol(String protocol, String host, String expected) throws IOException {
        try (Socket socket = new Socket("127.0.0.1", OPEN.port())) {
            String request =
                    "GET /txqueue/api/caller %s\r\nHost: %s\r\nConnection: close\r\n\r\n".formatted(protocol, host);
            socket.getOutputStream().write(request.getBytes(US_ASCII));

            assertThat(new String(socket.getInputStream().readAllBytes(), US_ASCII))
                    .contains(expected);
        }
    }

    @Test
    void aProxyIsNotLoopbackWhateverItClaims() {
        Map.of(
                        "X-Forwarded-For",
                        "127.0.0.1",
                        "X-Forwarded-Host",
                        "localhost",
                        "Forwarded",
                        "for=127.0.0.1",
                        "Via",
                        "1.1 proxy",
                        "X-Real-IP",
                        "127.0.0.1")
                .forEach((header, value) ->
                        OPEN.api().with(header, value).get("/queues").isProblem(403, "through a proxy"));

        try (Server server =
                Server.start(DATABASE, Server.OPEN_ON_LOOPBACK + "server.forward-headers-strategy=native")) {
            server.api().with("X-Forwarded-For", "127.0.0.1").get("/queues").isProblem(403, "expects a proxy");
        }
    }

    @Test
    void anotherMachineIsNotLoopback() {
        MockHttpServletRequest request = new MockHttpServletRequest();
        assertThat(Loopback.objection(request)).isEmpty();

        request.setRemoteAddr("192.0.2.1");

        assertThat(Loopback.objection(request)).hasValue("it comes from another machine");
    }
}
