package dev.txqueue.internal.web;

import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * One operation: what it needs, what it takes, and what it does.
 *
 * @param path below the API's root, with {@code {id}} for a message's id
 * @param fields the names that its query or body may have
 * @param audited whether each call is logged with its caller
 */
record Route(
        String method,
        String path,
        List<Right> rights,
        List<String> fields,
        boolean audited,
        int maxBodyBytes,
        Function<ApiRequest, JsonNode> action) {

    /** Room for the largest headers and keys, even with every character escaped. */
    static final int BODY_BYTES = 512 * 1024;

    private static final Pattern ID = Pattern.compile("(?<=^/messages/)\\d+(?=/|$)");

    static Route view(String path, Function<ApiRequest, JsonNode> action) {
        return new Route("GET", path, List.of(Right.VIEW), List.of(), false, 0, action);
    }

    /** An operator's change. */
    static Route act(String path, Function<ApiRequest, JsonNode> action) {
        return new Route("POST", path, List.of(Right.ACT), List.of(), true, BODY_BYTES, action);
    }

    /** A producer's or consumer's everyday work, which would flood the audit log. */
    static Route work(String path, Function<ApiRequest, JsonNode> action) {
        return new Route("POST", path, List.of(Right.ACT), List.of(), false, BODY_BYTES, action);
    }

    Route taking(String... names) {
        return new Route(method, path, rights, List.of(names), audited, maxBodyBytes, action);
    }

    Route needing(Right... needed) {
        return new Route(method, path, List.of(needed), fields, audited, maxBodyBytes, action);
    }

    Route upTo(int bytes) {
        return new Route(method, path, rights, fields, audited, bytes, action);
    }

    Route withAudit() {
        return new Route(method, path, rights, fields, true, maxBodyBytes, action);
    }

    boolean serves(String requested) {
        return !requested.contains("{") && path.equals(ID.matcher(requested).replaceFirst("{id}"));
    }

    static long idIn(String requested) {
        Matcher id = ID.matcher(requested);
        try {
            return id.find() ? Long.parseLong(id.group()) : 0;
        } catch (NumberFormatException e) {
            throw Problem.badRequest("That is too large for a message's id");
        }
    }
}
