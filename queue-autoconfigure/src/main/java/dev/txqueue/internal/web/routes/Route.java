package dev.txqueue.internal.web.routes;

import dev.txqueue.internal.web.access.Right;
import dev.txqueue.internal.web.protocol.Problem;
import dev.txqueue.internal.web.protocol.RequestBinder;
import dev.txqueue.internal.web.protocol.RequestFields;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One operation. It takes the components of a record, and answers with a record or a map.
 *
 * @param path below the API's root, with {@code {id}} for a number
 * @param fields the names that its query or body may have
 * @param audited whether each call is logged with its caller
 */
public record Route(
        String method,
        String path,
        List<Right> rights,
        List<String> fields,
        boolean audited,
        int maxBodyBytes,
        Function<ApiRequest, Object> action) {

    /** The answer of a change that has nothing to tell. */
    static final Object DONE = Map.of();

    private static final Pattern ID = Pattern.compile("(?<=/)\\d+(?=/|$)");

    static Route get(String path, Function<ApiRequest, Object> action) {
        return new Route("GET", path, List.of(Right.VIEW), List.of(), false, 0, action);
    }

    static <T extends Record> Route get(String path, Class<T> query, BiFunction<T, ApiRequest, Object> action) {
        return new Route("GET", path, List.of(Right.VIEW), RequestBinder.names(query), false, 0, bound(query, action));
    }

    static Route post(String path, Function<ApiRequest, Object> action) {
        return post(path, List.of(), action);
    }

    static <T extends Record> Route post(String path, Class<T> body, BiFunction<T, ApiRequest, Object> action) {
        return post(path, RequestBinder.names(body), bound(body, action));
    }

    private static Route post(String path, List<String> fields, Function<ApiRequest, Object> action) {
        return new Route("POST", path, List.of(Right.ACT), fields, true, RequestFields.MAX_BYTES, action);
    }

    private static <T> Function<ApiRequest, Object> bound(Class<T> type, BiFunction<T, ApiRequest, Object> action) {
        return request -> action.apply(RequestBinder.bind(type, request.fields()), request);
    }

    /** The answer of a change that found its target, or else a 404. */
    static Object doneOrNotFound(boolean done, String otherwise) {
        if (!done) {
            throw Problem.notFound(otherwise);
        }
        return DONE;
    }

    Route needing(Right... needed) {
        return new Route(method, path, List.of(needed), fields, audited, maxBodyBytes, action);
    }

    Route upTo(int bytes) {
        return new Route(method, path, rights, fields, audited, bytes, action);
    }

    /** For a producer's or consumer's everyday work, which would flood the audit log. */
    Route unaudited() {
        return new Route(method, path, rights, fields, false, maxBodyBytes, action);
    }

    /** The path of the routes that serve a request. A request that itself has braces gets one that no route has. */
    public static String pathFor(String requested) {
        return requested.contains("{") ? "" : ID.matcher(requested).replaceFirst("{id}");
    }

    public static long idIn(String requested) {
        Matcher id = ID.matcher(requested);
        try {
            return id.find() ? Long.parseLong(id.group()) : 0;
        } catch (NumberFormatException e) {
            throw Problem.badRequest("That is too large for an id");
        }
    }
}
