package dev.txqueue.internal.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.internal.web.protocol.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Requests below one address, each with the same headers. */
record Client(String root, Map<String, String> headers) {

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    Client with(String header, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new Client(root, more);
    }

    Client bearing(String token) {
        return with("Authorization", "Bearer " + token);
    }

    Client as(String user, String password) {
        return with(
                "Authorization",
                "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
    }

    Answer get(String path) {
        return send("GET", path, BodyPublishers.noBody());
    }

    /** Single quotes in the body stand for double ones. */
    Answer post(String path, String body, Object... values) {
        return send(
                "POST", path, BodyPublishers.ofString(body.replace('\'', '"').formatted(values)));
    }

    Answer send(String method, String path, BodyPublisher body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(root + path))
                .method(method, body)
                .header("Content-Type", "application/json");
        headers.forEach(request::setHeader);
        try {
            return new Answer(path, HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8)));
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(method + " " + path + " got no answer", e);
        }
    }

    record Answer(String path, HttpResponse<String> response) {

        int status() {
            return response.statusCode();
        }

        String text() {
            return response.body();
        }

        String header(String name) {
            return response.headers().firstValue(name).orElse("");
        }

        /** The body of a success, once it is checked against the OpenAPI description. */
        JsonNode ok() {
            assertThat(status()).as(text()).isEqualTo(200);
            JsonNode body = Json.MAPPER.readTree(text());
            OpenApi.checkAnswer(response.request().method(), path.replaceFirst("\\?.*", ""), body);
            return body;
        }

        void isProblem(int expected, String detail) {
            assertThat(status()).as(text()).isEqualTo(expected);
            assertThat(header("Content-Type")).startsWith("application/problem+json");
            JsonNode problem = Json.MAPPER.readTree(text());
            assertThat(problem.get("status").asInt()).isEqualTo(expected);
            assertThat(problem.get("detail").asString()).contains(detail);
        }
    }
}
