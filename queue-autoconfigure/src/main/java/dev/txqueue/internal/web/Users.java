package dev.txqueue.internal.web;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Optional;
import java.util.Set;

/** The application's own sign-in, where it has one. */
public interface Users {

    /** For an application without Spring Security. */
    Users NONE = new Users() {
        @Override
        public Optional<User> signedIn(HttpServletRequest request) {
            return Optional.empty();
        }

        @Override
        public Optional<Csrf> csrf(HttpServletRequest request) {
            return Optional.empty();
        }
    };

    /** Someone whom the application has authenticated. */
    record User(String name, Set<String> authorities) {}

    /** The header that the application expects on a POST. */
    record Csrf(String header, String token) {}

    Optional<User> signedIn(HttpServletRequest request);

    Optional<Csrf> csrf(HttpServletRequest request);
}
