package dev.txqueue.internal.web.access;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.security.access.hierarchicalroles.RoleHierarchy;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.GrantedAuthority;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.web.csrf.CsrfToken;

/** Reads what the application's filter chain has established. An anonymous user has no principal. */
public final class SpringSecurityUsers implements Users {

    private final RoleHierarchy roles;

    public SpringSecurityUsers(RoleHierarchy roles) {
        this.roles = roles;
    }

    @Override
    public Optional<User> signedIn(HttpServletRequest request) {
        if (!(request.getUserPrincipal() instanceof Authentication user) || !user.isAuthenticated()) {
            return Optional.empty();
        }
        return Optional.of(new User(
                user.getName(),
                roles.getReachableGrantedAuthorities(user.getAuthorities()).stream()
                        .map(GrantedAuthority::getAuthority)
                        .filter(Objects::nonNull)
                        .collect(Collectors.toSet())));
    }

    @Override
    public Optional<Csrf> csrf(HttpServletRequest request) {
        return request.getAttribute(CsrfToken.class.getName()) instanceof CsrfToken token
                ? Optional.of(new Csrf(token.getHeaderName(), token.getToken()))
                : Optional.empty();
    }
}
