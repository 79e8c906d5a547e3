package dev.txqueue.internal.web.access;

import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tells a program on this machine from a proxy on it, and from a foreign page whose name resolves to it. */
public final class Loopback {

    private static final String IPV4 = "127(\\.\\d{1,3}){3}";
    private static final String AUTHORITY = "(localhost|" + IPV4 + "|\\[::1])(:\\d+)?";
    private static final Pattern ADDRESS = Pattern.compile(IPV4 + "|\\[?(::1|0:0:0:0:0:0:0:1)]?");
    private static final Pattern HOST = Pattern.compile(AUTHORITY, Pattern.CASE_INSENSITIVE);
    private static final Pattern ORIGIN = Pattern.compile("https?://" + AUTHORITY, Pattern.CASE_INSENSITIVE);
    private static final Pattern PROXY_HEADER = Pattern.compile(
            "via|(x-)?forwarded.*|x-original-.*|x-envoy-.*|.*(real|client|connecting)-ip", Pattern.CASE_INSENSITIVE);

    /** Set by Tomcat once it may have replaced the peer's address and removed the headers that would show it. */
    private static final String REWRITTEN = "org.apache.tomcat.request.forwarded";

    private Loopback() {}

    /** Why the request does not count as local, if it does not. */
    public static Optional<String> objection(HttpServletRequest wrapped) {
        HttpServletRequest request = asReceived(wrapped);
        String origin = request.getHeader("Origin");
        if (!ADDRESS.matcher(request.getRemoteAddr()).matches()) {
            return Optional.of("it comes from another machine");
        }
        if (request.getAttribute(REWRITTEN) != null) {
            return Optional.of("the server expects a proxy (server.forward-headers-strategy)");
        }
        // An nginx that is told nothing but proxy_pass adds no header, and speaks HTTP/1.0.
        if (request.getProtocol().equals("HTTP/1.0")
                || Collections.list(request.getHeaderNames()).stream().anyMatch(PROXY_HEADER.asMatchPredicate())) {
            return Optional.of("it comes through a proxy");
        }
        if (!HOST.matcher(Objects.toString(request.getHeader("Host"), request.getServerName()))
                        .matches()
                || (origin != null && !ORIGIN.matcher(origin).matches())) {
            return Optional.of("it names a host other than localhost");
        }
        return Optional.empty();
    }

    /** A filter that applies forwarded headers hides them, and believes what they say. */
    private static HttpServletRequest asReceived(HttpServletRequest request) {
        ServletRequest inner = request;
        while (inner instanceof ServletRequestWrapper wrapper) {
            inner = wrapper.getRequest();
        }
        return (HttpServletRequest) inner;
    }
}
