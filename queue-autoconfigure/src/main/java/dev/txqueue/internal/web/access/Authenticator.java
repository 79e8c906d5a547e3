package dev.txqueue.internal.web.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.txqueue.internal.web.protocol.Problem;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Base64;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.http.HttpStatus;

/**
 * Decides who a caller is: the holder of a token, or else a signed-in user, or else someone on this machine.
 *
 * @param authorities for each right, the authorities of which a user needs one
 * @param loopback the rights of anyone on this machine
 */
public record Authenticator(List<Token> tokens, Users users, Map<Right, Set<String>> authorities, Set<Right> loopback) {

    private static final Pattern AUTHORIZATION = Pattern.compile("(?i)(Bearer|Basic) +(\\S+) *");

    /** Whether no setting lets anyone in. */
    public boolean isClosed() {
        return tokens.isEmpty()
                && loopback.isEmpty()
                && authorities.values().stream().allMatch(Set::isEmpty);
    }

    public Caller admit(HttpServletRequest request) {
        if (isClosed()) {
            throw Problem.forbidden("TxQueue is closed until txqueue.web.access says who may enter");
        }
        Optional<String> secret = tokens.isEmpty() ? Optional.empty() : secret(request);
        return secret.flatMap(this::holder)
                .or(() -> users.signedIn(request).map(user -> admit(user, request)))
                .orElseGet(() -> {
                    if (secret.isPresent()) {
                        throw stranger("That token is not known");
                    }
                    return admitAnonymous(request);
                });
    }

    private Caller admit(Users.User user, HttpServletRequest request) {
        Set<Right> rights = EnumSet.noneOf(Right.class);
        authorities.forEach((right, anyOf) -> {
            if (!Collections.disjoint(anyOf, user.authorities())) {
                rights.add(right);
            }
        });
        if (Loopback.objection(request).isEmpty()) {
            rights.addAll(loopback);
        }
        if (rights.isEmpty()) {
            throw Problem.forbidden("You have none of the authorities in txqueue.web.access.authorities");
        }
        return new Caller(user.name(), rights);
    }

    private Caller admitAnonymous(HttpServletRequest request) {
        if (loopback.isEmpty()) {
            throw stranger(tokens.isEmpty() ? "Sign in to the application first" : "This needs a token");
        }
        Optional<String> objection = Loopback.objection(request);
        if (objection.isPresent()) {
            throw stranger("This request does not count as loopback: " + objection.get());
        }
        return new Caller("loopback", loopback);
    }

    private Problem stranger(String detail) {
        return new Problem(tokens.isEmpty() ? HttpStatus.FORBIDDEN : HttpStatus.UNAUTHORIZED, detail);
    }

    private Optional<Caller> holder(String secret) {
        return tokens.stream()
                .filter(token -> token.matches(secret))
                .findFirst()
                .map(token -> new Caller("token:" + token.name(), token.rights()));
    }

    /** A script sends a bearer token. A browser asks for a user and a password, and the password is the token. */
    private Optional<String> secret(HttpServletRequest request) {
        Matcher header = AUTHORIZATION.matcher(String.valueOf(request.getHeader("Authorization")));
        if (!header.matches()) {
            return Optional.empty();
        }
        if (header.group(1).equalsIgnoreCase("Bearer")) {
            return Optional.of(header.group(2));
        }
        try {
            String pair = new String(Base64.getDecoder().decode(header.group(2)), UTF_8);
            return Optional.of(pair.substring(pair.indexOf(':') + 1));
        } catch (IllegalArgumentException e) {
            throw stranger("The Basic credentials are not Base64");
        }
    }
}
