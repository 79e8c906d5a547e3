package dev.txqueue.autoconfigure.settings;

import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.web.access.Authenticator;
import dev.txqueue.internal.web.access.Right;
import dev.txqueue.internal.web.access.Token;
import dev.txqueue.internal.web.access.Users;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The dashboard and the HTTP API.
 *
 * @param dashboard Whether to serve the dashboard. It stays closed until txqueue.web.access lets someone in.
 * @param api Whether to serve the HTTP API. It stays closed until txqueue.web.access lets someone in.
 * @param path Where both are served, below the context path.
 */
public record WebProperties(
        @DefaultValue("false") boolean dashboard,
        @DefaultValue("false") boolean api,
        @DefaultValue("/txqueue") String path,
        @DefaultValue Access access) {

    public WebProperties {
        path = path.strip().replaceFirst("^/?", "/").replaceFirst("/$", "");
        Setting.check(
                "txqueue.web.path",
                path,
                path.matches("(/[\\w-][\\w.-]*)+"),
                "must be a path of its own, such as /admin/queues");
    }

    /**
     * Who may enter.
     *
     * @param loopback Rights of anyone who connects from this machine, straight to localhost.
     * @param authorities For each right, the Spring Security authorities of which a user needs one.
     * @param tokens Tokens by the name under which their use is logged.
     */
    public record Access(
            @DefaultValue Set<Right> loopback,
            @DefaultValue Map<Right, Set<String>> authorities,
            @DefaultValue Map<String, TokenProperties> tokens) {

        /** Checked here and not while binding, where a failure's report would quote the secret. */
        public Authenticator authenticator(Users users) {
            List<Token> checked = tokens.entrySet().stream()
                    .map(token -> token.getValue().named(token.getKey()))
                    .toList();
            if (checked.stream().map(Token::secret).distinct().count() < checked.size()) {
                throw new TxQueueSetupException(
                        "Two of txqueue.web.access.tokens have the same secret.", "Give each its own.");
            }
            return new Authenticator(checked, users, authorities, loopback);
        }
    }

    /**
     * One token.
     *
     * @param secret At least 24 random characters.
     * @param rights What its holder may do.
     */
    public record TokenProperties(
            @DefaultValue("") String secret, @DefaultValue Set<Right> rights) {

        private Token named(String name) {
            String key = "txqueue.web.access.tokens." + name;
            // Boot leaves a placeholder that it cannot resolve as it is, and this refuses its braces.
            if (!secret.strip().matches("[\\w.~+/=-]{24,}")) {
                throw new TxQueueSetupException(
                        key + ".secret must be at least 24 letters, digits or characters of -._~+/=.",
                        "Make one with 'openssl rand -hex 24'. If it is a placeholder, set its variable.");
            }
            Setting.check(key + ".rights", rights, !rights.isEmpty(), "must name view, payloads or act");
            return new Token(name, secret.strip(), rights);
        }

        @Override
        public String toString() {
            return "TokenProperties[rights=" + rights + "]";
        }
    }
}
