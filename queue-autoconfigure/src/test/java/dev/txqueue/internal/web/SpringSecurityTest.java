package dev.txqueue.internal.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.security.config.Customizer.withDefaults;

import dev.txqueue.databases.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.security.access.hierarchicalroles.RoleHierarchy;
import org.springframework.security.access.hierarchicalroles.RoleHierarchyImpl;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.SecurityFilterChain;
import tools.jackson.databind.JsonNode;

class SpringSecurityTest {

    private static final String TOKEN = "0123456789abcdef01234567";
    private static final String SEND = "{'queue': '%s', 'payload': 1}";
    private static final TestDatabase DATABASE = TestDatabase.create();

    @AutoClose
    static final Server SERVER = Server.start(DATABASE, Server.BOTH_ON + """
            txqueue.web.access.authorities.view=ROLE_SUPPORT,ROLE_ANONYMOUS
            txqueue.web.access.authorities.payloads=ROLE_OPS txqueue.web.access.authorities.act=ROLE_OPS
            txqueue.web.access.tokens.script.rights=act txqueue.web.access.tokens.script.secret=""" + TOKEN, SignIn.class, Rules.class);

    /** Each user has the role of their own name. */
    @EnableWebSecurity
    static class SignIn {

        @Bean
        UserDetailsService users() {
            return name ->
                    User.withUsername(name).password("{noop}pass").roles(name).build();
        }
    }

    static class Rules {

        @Bean
        SecurityFilterChain security(HttpSecurity http) {
            return http.authorizeHttpRequests(requests -> requests.requestMatchers("/txqueue/api/**")
                            .permitAll() // TxQueue checks its own tokens
                            .anyRequest()
                            .authenticated())
                    .csrf(csrf -> csrf.ignoringRequestMatchers("/txqueue/api/**"))
                    .formLogin(withDefaults())
                    .httpBasic(withDefaults())
                    .build();
        }

        @Bean
        RoleHierarchy roles() {
            return RoleHierarchyImpl.fromHierarchy("ROLE_OPS > ROLE_SUPPORT");
        }
    }

    @Test
    void underTheDefaultChainEvenASignedInUserFindsThemOffAndThenClosed() {
        try (Server off = Server.start(DATABASE, "", SignIn.class);
                Server on = Server.start(DATABASE, Server.BOTH_ON, SignIn.class)) {
            for (String path : List.of("/txqueue/", "/txqueue/data/queues", "/txqueue/api/queues")) {
                assertThat(off.client(path).as("user", "pass").get("").status()).isEqualTo(404);
                assertThat(on.client(path).get("").status()).isEqualTo(401);
                on.client(path).as("user", "pass").get("").isProblem(403, "txqueue.web.access");
            }
            assertThat(on.context().getBeansOfType(SecurityFilterChain.class)).isEmpty();
        }
    }

    @Test
    void authoritiesGiveRights() {
        assertThat(rights("OPS")).isEqualTo("[\"view\",\"payloads\",\"act\"]");
        assertThat(rights("SUPPORT")).isEqualTo("[\"view\"]");
        SERVER.api().as("CUSTOMER", "pass").get("/queues").isProblem(403, "none of the authorities");
        SERVER.api().get("/queues").isProblem(401, "needs a token");
    }

    @Test
    void theDashboardPassesTheApplicationsCsrfCheckWithTheTokenItIsGiven() {
        Client dashboard = SERVER.client("/txqueue/data").as("OPS", "pass");
        Client.Answer caller = dashboard.get("/caller");
        JsonNode csrf = caller.ok().get("csrf");
        Client inSession = dashboard.with("Cookie", caller.header("Set-Cookie").split(";")[0]);

        assertThat(inSession.post("/messages", SEND, "csrf").status()).isEqualTo(403);
        inSession
                .with(csrf.get("header").asString(), csrf.get("token").asString())
                .post("/messages", SEND, "csrf")
                .ok();

        assertThat(SERVER.admin().stats("csrf").ready()).isOne();
    }

    @Test
    void anotherOriginIsRefusedWhereTheApplicationChecksNoCsrfToken() {
        for (Client caller :
                List.of(SERVER.api().as("OPS", "pass"), SERVER.api().bearing(TOKEN))) {
            caller.with("Origin", "https://example.com")
                    .post("/messages", SEND, "foreign")
                    .isProblem(403, "another origin");
            caller.post("/messages", SEND, "own").ok();
        }

        assertThat(SERVER.admin().stats("foreign").ready()).isZero();
        assertThat(SERVER.admin().stats("own").ready()).isEqualTo(2);
    }

    private static String rights(String user) {
        return SERVER.api().as(user, "pass").get("/caller").ok().get("rights").toString();
    }
}
