package dev.txqueue.sample;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.security.config.Customizer.withDefaults;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.txqueue.MessageFilter;
import dev.txqueue.Outbox;
import dev.txqueue.QueueAdmin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.config.annotation.web.configurers.CsrfConfigurer;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.test.annotation.DirtiesContext;

/** The shop as it might be deployed: under a context path, behind Spring Security's sign-in form. */
@SpringBootTest(
        webEnvironment = WebEnvironment.RANDOM_PORT,
        properties = {
            "shop.data-directory=target/postgres-${random.uuid}",
            "shop.demo=false",
            "server.servlet.context-path=/shop",
            "txqueue.web.access.loopback=",
            "txqueue.web.access.authorities.view=ROLE_OPS,ROLE_SUPPORT",
            "txqueue.web.access.authorities.payloads=ROLE_OPS",
            "txqueue.web.access.authorities.act=ROLE_OPS"
        })
@DirtiesContext
class SignedInDashboardTest {

    @RegisterExtension
    static final Chromium browser = new Chromium();

    @LocalServerPort
    int port;

    @Autowired
    QueueAdmin admin;

    @Autowired
    Outbox outbox;

    /** The CSRF token is in a cookie for localhost, and in the session for 127.0.0.1. */
    @TestConfiguration
    @EnableWebSecurity
    static class SignIn {

        @Bean
        @org.springframework.core.annotation.Order(1)
        SecurityFilterChain cookieToken(HttpSecurity http) {
            return form(http.securityMatcher(request -> request.getServerName().equals("localhost"))
                    .csrf(CsrfConfigurer::spa));
        }

        @Bean
        SecurityFilterChain sessionToken(HttpSecurity http) {
            return form(http);
        }

        @Bean
        UserDetailsService users() {
            return name ->
                    User.withUsername(name).password("{noop}pass").roles(name).build();
        }

        private static SecurityFilterChain form(HttpSecurity http) {
            return http.authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
                    .formLogin(withDefaults())
                    .build();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1", "localhost"})
    void anOperatorActsWithEitherKindOfCsrfToken(String host) {
        long id = outbox.send("unheard", "job").id();
        Page page = signIn(host, "OPS", id);

        browser.button("Cancel").click();
        browser.button("Cancel the message").click();

        assertThat(page.getByRole(AriaRole.STATUS)).hasText("Cancelled message #" + id);
        assertThat(admin.find(id)).isEmpty();
    }

    @Test
    void aViewerSeesNeitherPayloadNorButtonsAndIsToldWhenSignedOut() {
        Page page =
                signIn("127.0.0.1", "SUPPORT", outbox.send("unheard", "private").id());

        assertThat(browser.region("Payload")).containsText("Needs the right to see payloads");
        assertThat(page.locator("main button")).hasCount(0);

        page.context().clearCookies();
        assertThat(page.getByRole(AriaRole.ALERT)).containsText("Reload the page to sign in");
    }

    @Test
    void aViewerSeesAWorkflowsStepsButNoErrorAndCannotSearchText(@Autowired Orders orders) {
        orders.place(new NewOrder("mug", 1, PaymentProvider.Card.DECLINED));
        long id = admin.browse(MessageFilter.inQueue("checkout"), null, 1)
                .messages()
                .get(0)
                .id();
        Page page =
                signIn("127.0.0.1", "SUPPORT", outbox.send("unheard", "private").id());

        browser.link("Search").click();
        page.getByLabel("An id, a key, or text").fill("#" + id);
        browser.button("Search").click();
        assertThat(browser.region("In a payload or an error")).containsText("Needs the right to see payloads");
        browser.link("#" + id).click();

        assertThat(browser.region("Waiting for")).containsText("The signal card");
        assertThat(browser.region("Steps")).containsText("charge Failed");
        assertThat(browser.region("Calls")).containsText("Needs the right to see payloads");
        assertThat(page.locator("main :is(button, .error, .outcome)")).hasCount(0);
    }

    private Page signIn(String host, String user, long messageId) {
        Page page = browser.open("http://" + host + ":" + port + "/shop/txqueue");
        page.getByLabel("Username").fill(user);
        page.getByLabel("Password").fill("pass");
        browser.button("Sign in").click();
        browser.link("unheard").first().click();
        browser.link("#" + messageId).click();
        assertThat(page.locator("h1")).containsText("Message #" + messageId);
        return page;
    }
}
