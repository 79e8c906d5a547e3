package dev.txqueue.internal.web.access;

import dev.txqueue.internal.web.protocol.Problem;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Locale;
import org.springframework.http.HttpStatus;

/** Keeps other origins' pages from using a browser's access, whatever the application's CSRF and CORS settings. */
public final class SameOrigin {

    private SameOrigin() {}

    /** Reads are checked too: a permissive CORS filter would let another origin see the answer. */
    public static void require(HttpServletRequest request) {
        if (isForeign(request)) {
            throw Problem.forbidden("Requests from another origin's pages are refused");
        }
        // No form can send this type, which covers the browsers that send neither header.
        if (request.getMethod().equals("POST") && !isJson(request)) {
            throw new Problem(HttpStatus.UNSUPPORTED_MEDIA_TYPE, "A POST needs the Content-Type application/json");
        }
    }

    private static boolean isForeign(HttpServletRequest request) {
        String site = request.getHeader("Sec-Fetch-Site");
        if (site != null) {
            return !site.equals("same-origin") && !site.equals("none");
        }
        String origin = request.getHeader("Origin");
        return origin != null && !origin.equalsIgnoreCase(ownOrigin(request));
    }

    private static String ownOrigin(HttpServletRequest request) {
        int port = request.getServerPort();
        boolean usualPort = port == (request.getScheme().equals("https") ? 443 : 80);
        return request.getScheme() + "://" + request.getServerName() + (usualPort ? "" : ":" + port);
    }

    private static boolean isJson(HttpServletRequest request) {
        String type = request.getContentType();
        return type != null && type.toLowerCase(Locale.ROOT).matches("application/json\\s*(;.*)?");
    }
}
