package dev.txqueue.internal.web;

import dev.txqueue.internal.web.protocol.Json;
import dev.txqueue.internal.web.protocol.Problem;
import dev.txqueue.internal.loop.Loop;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpStatus;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.JsonNode;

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

    private final transient Supplier<RequestRouter> router;

    public TxQueueServlet(Supplier<RequestRouter> router) {
        this.router = SingletonSupplier.of(router)::obtain;
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        HEADERS.forEach(response::setHeader);
        try {
            router.get().serve(request, response);
        } catch (Problem problem) {
            refuse(problem, response);
        } catch (IllegalArgumentException e) {
            refuse(Problem.badRequest(String.valueOf(e.getMessage())), response);
        } catch (DataAccessException e) {
            // A database's own message may quote a row.
            log.warn("A request to the dashboard or the HTTP API failed in the database: {}", Loop.headline(e));
            refuse(new Problem(HttpStatus.SERVICE_UNAVAILABLE, "The database failed or cannot be reached"), response);
        } catch (RuntimeException e) {
            log.error("A request to the dashboard or the HTTP API failed", e);
            refuse(new Problem(HttpStatus.INTERNAL_SERVER_ERROR, "The application's log has the cause"), response);
        }
    }

    private static void refuse(Problem problem, HttpServletResponse response) throws IOException {
        HttpStatus status = problem.status();
        response.setStatus(status.value());
        if (status == HttpStatus.UNAUTHORIZED) {
            response.addHeader("WWW-Authenticate", "Basic realm=\"TxQueue\", charset=\"UTF-8\"");
            response.addHeader("WWW-Authenticate", "Bearer realm=\"TxQueue\"");
        }
        ProblemView body = new ProblemView(status.getReasonPhrase(), status.value(), problem.detail());
        RequestRouter.write("application/problem+json", Json.MAPPER.writeValueAsBytes(body), response);
    }

    private record ProblemView(String title, int status, String detail) {}
}
