package dev.txqueue.internal.web.protocol;

import java.util.function.Supplier;
import org.springframework.http.HttpStatus;

/** A refusal whose message is safe to show to the caller. */
public final class Problem extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final HttpStatus status;
    private final String detail;

    public Problem(HttpStatus status, String detail) {
        super(detail, null, false, false);
        this.status = status;
        this.detail = detail;
    }

    public static Problem badRequest(String detail) {
        return new Problem(HttpStatus.BAD_REQUEST, detail);
    }

    public static Problem required(String field) {
        return badRequest("'" + field + "' is required");
    }

    public static Problem mustBe(String field, String expected) {
        return badRequest("'" + field + "' must be " + expected);
    }

    public static Problem forbidden(String detail) {
        return new Problem(HttpStatus.FORBIDDEN, detail);
    }

    public static Problem notFound(String detail) {
        return new Problem(HttpStatus.NOT_FOUND, detail);
    }

    /** Runs the work for one element of an array, and says which in a refusal. */
    public static <T> T within(String field, int index, Supplier<T> work) {
        try {
            return work.get();
        } catch (Problem | IllegalArgumentException e) {
            throw badRequest("In " + field + "[" + index + "]: " + e.getMessage());
        }
    }

    public HttpStatus status() {
        return status;
    }

    public String detail() {
        return detail;
    }
}
