package dev.txqueue.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.autoconfigure.settings.TxQueueProperties;
import dev.txqueue.internal.policy.QueuePolicy;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.ByteArrayResource;

class SettingsTest {

    @Test
    void aKeyWithNoValueIsNotSet() throws IOException {
        with("""
                txqueue:
                  metrics:
                  worker:
                    poll-interval:
                  defaults:
                    concurrency: 3
                    timeout:
                    retry: { max-attempts: 5, max-duration: }
                  queues:
                    reports:
                    emails:
                      enabled:
                      concurrency: ${EMAILS_AT_ONCE:}
                      rate-limit:
                      retry:
                """).run(context -> {
            TxQueueProperties settings = context.getBean(TxQueueProperties.class);
            QueuePolicy emails = settings.policies().of("emails");

            assertThat(settings.worker().pollInterval()).hasSeconds(1);
            assertThat(emails).isEqualTo(settings.policies().of("any other"));
            assertThat(emails.concurrency()).isEqualTo(3);
            assertThat(emails.timeout()).isNull();
        });
    }

    @Test
    void aMisspeltKeyWithNoValueIsStillRefused() throws IOException {
        with("txqueue.defaults.timout:")
                .run(context ->
                        assertThat(context).getFailure().rootCause().hasMessageContaining("txqueue.defaults.timout"));
    }

    private static ApplicationContextRunner with(String yaml) throws IOException {
        PropertySource<?> file = new YamlPropertySourceLoader()
                .load("application.yaml", new ByteArrayResource(yaml.getBytes(StandardCharsets.UTF_8)))
                .get(0);
        return new ApplicationContextRunner()
                .withInitializer(
                        context -> context.getEnvironment().getPropertySources().addFirst(file))
                .withBean(
                        ConfigurationPropertiesBindHandlerAdvisor.class,
                        TxQueueAutoConfiguration::txQueueBindHandlerAdvisor)
                .withUserConfiguration(Settings.class);
    }

    @EnableConfigurationProperties(TxQueueProperties.class)
    static class Settings {}
}
