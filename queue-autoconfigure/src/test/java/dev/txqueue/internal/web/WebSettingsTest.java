package dev.txqueue.internal.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Outbox;
import dev.txqueue.autoconfigure.TxQueueAutoConfiguration;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.web.access.Authenticator;
import dev.txqueue.internal.web.access.Users;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;

class WebSettingsTest {

    private static final TestDatabase DATABASE = TestDatabase.create();

    private final WebApplicationContextRunner web = new WebApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    DataSourceAutoConfiguration.class,
                    DataSourceTransactionManagerAutoConfiguration.class,
                    TxQueueAutoConfiguration.class))
            .withPropertyValues(DATABASE.properties())
            .withPropertyValues("txqueue.web.api=true");

    @Test
    void anApplicationWithoutAWebStackStarts() {
        Application.on(DATABASE)
                .settings("txqueue.web.dashboard=true")
                .runner()
                .withClassLoader(new FilteredClassLoader(
                        "jakarta.servlet", "org.springframework.web", "org.springframework.security"))
                .run(context -> assertThat(context).hasSingleBean(Outbox.class).doesNotHaveBean(RequestRouter.class));
    }

    @Test
    void springSecurityIsOptional() {
        web.withClassLoader(new FilteredClassLoader("org.springframework.security"))
                .run(context ->
                        assertThat(context.getBean(Authenticator.class).users()).isSameAs(Users.NONE));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            path=/                                          | txqueue.web.path must be
            path=/a/../b                                    | txqueue.web.path must be
            access.loopback=true                            | txqueue.web.access.loopback
            access.authorities.veiw=ROLE_OPS                | veiw
            access.tokens.a.secret=hunter2                  | tokens.a.secret must be at least 24
            access.tokens.a.secret=${AN_UNSET_VARIABLE_WITH_A_LONG_NAME} | tokens.a.secret must be at least 24
            access.tokens.a.secret=hunter2hunter2hunter2hunter2 | tokens.a.rights must name
            """)
    void aBadSettingStopsStartUpAndQuotesNoSecret(String setting, String problem) {
        web.withPropertyValues("txqueue.web." + setting)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasStackTraceContaining(problem)
                        .message()
                        .doesNotContain("hunter2"));
    }
}
