package dev.txqueue.tutorial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class NewsletterApplicationTest {

    @Test
    void itsWorkersWelcomeWhoeverIsOnTheCommandLine(CapturedOutput output) {
        try (var application = SpringApplication.run(NewsletterApplication.class, "ada@example.com")) {
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(output).contains("To ada@example.com: Welcome!"));
        }
    }
}
