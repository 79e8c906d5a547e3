package dev.txqueue.internal.web.access;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Optional;
import java.util.Set;

/** The application's own sign-in, where it has one. */
public interface Users {

    /** For an application without Spring Security. */
    Users NONE = request -> Optional.empty();

    /** Someone whom the application has authenticated. */
    record User(String name, Set<String> authorities) {}

    /** The header that the application expects on a POST. */
    record Csrf(String header, String token) {}

    Optional<User> signedIn(HttpServletRequest request);

    default Optional<Csrf> csrf(HttpServletRequest request) {
        return Optional.empty();
    }
}
