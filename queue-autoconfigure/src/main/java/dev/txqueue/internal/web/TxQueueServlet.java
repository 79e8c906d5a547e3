package dev.txqueue.internal.web;

import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.web.protocol.Json;
import dev.txqueue.internal.web.protocol.Problem;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpStatus;
import org.springframework.util.function.SingletonSupplier;

/**
 * Gives every answer its security headers, and every failure its problem details. It is a servlet and not a controller,
 * so that the application's converters, advice and exception handlers neither help nor hinder it.
 */
public final class TxQueueServlet extends HttpServlet {

    private static final long serialVersionUID = 1L;
    private static final Logger log = LoggerFactory.getLogger(TxQueueServlet.class);

    private static final Map<String, String> HEADERS = Map.of(
            "Content-Security-Policy",
                    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
                            + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
                            + " require-trusted-types-for 'script'; trusted-types 'none'",
            "Cache-Control", "no-store",
            "Cross-Origin-Resource-Policy", "same-origin",
            "Referrer-Policy", "same-origin",
            "X-Content-Type-Options", "nosniff");

    private static final long MAX_SKIP_BYTES = 128L * 1024 * 1024;
    private static final Duration MAX_SKIP_TIME = Duration.ofSeconds(30);

    private final transient Supplier<RequestRouter> router;

    public TxQueueServlet(Supplier<RequestRouter> router) {
        this.router = SingletonSupplier.of(router)::obtain;
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        HEADERS.forEach(response::setHeader);
        try {
            router.get().serve(request, response);
        } catch (RuntimeException e) {
            skipRestOfBody(request);
            refuse(e, response);
        }
    }

    private static Problem problemOf(Throwable failure) {
        if (failure instanceof Problem problem) {
            return problem;
        } else if (failure instanceof IllegalArgumentException) {
            return Problem.badRequest(String.valueOf(failure.getMessage()));
        } else if (failure instanceof DataAccessException) {
            // A database's own message may quote a row.
            log.warn("A request to the dashboard or the HTTP API failed in the database: {}", Loop.headline(failure));
            return new Problem(HttpStatus.SERVICE_UNAVAILABLE, "The database failed or cannot be reached");
        }
        log.error("A request to the dashboard or the HTTP API failed", failure);
        return new Problem(HttpStatus.INTERNAL_SERVER_ERROR, "The application's log has the cause");
    }

    static void refuse(Throwable failure, HttpServletResponse response) throws IOException {
        Problem problem = problemOf(failure);
        HttpStatus status = problem.status();
        response.setStatus(status.value());
        if (status == HttpStatus.UNAUTHORIZED) {
            response.addHeader("WWW-Authenticate", "Basic realm=\"TxQueue\", charset=\"UTF-8\"");
            response.addHeader("WWW-Authenticate", "Bearer realm=\"TxQueue\"");
        }
        ProblemView body = new ProblemView(status.getReasonPhrase(), status.value(), problem.detail());
        RequestRouter.write("application/problem+json", Json.MAPPER.writeValueAsBytes(body), response);
    }

    /**
     * A server drops the connection over a long body that nobody read, and a client that is still writing never sees its
     * refusal. This cannot follow the answer: Tomcat closes the input with the answer's last byte.
     */
    private static void skipRestOfBody(HttpServletRequest request) throws IOException {
        long deadline = System.nanoTime() + MAX_SKIP_TIME.toNanos();
        long left = request.getContentLengthLong() > MAX_SKIP_BYTES ? 0 : MAX_SKIP_BYTES;
        byte[] buffer = new byte[8192];
        for (int read = 0; read >= 0 && left > 0 && System.nanoTime() - deadline < 0; left -= read) {
            read = request.getInputStream().read(buffer);
        }
    }

    private record ProblemView(String title, int status, String detail) {}
}
