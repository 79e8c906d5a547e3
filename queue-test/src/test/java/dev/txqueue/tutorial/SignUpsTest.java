package dev.txqueue.tutorial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.reset;
import static org.mockito.Mockito.verify;

import dev.txqueue.DeadLetter;
import dev.txqueue.QueueAdmin;
import dev.txqueue.test.AutoConfigureTxQueue;
import dev.txqueue.test.TxQueueTester;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

@SpringBootTest(properties = "txqueue.queues.welcomes.retry.max-attempts=2")
@AutoConfigureTxQueue
class SignUpsTest {

    @Autowired
    SignUps signUps;

    @Autowired
    TxQueueTester queues;

    @Autowired
    QueueAdmin admin;

    @MockitoBean
    Mailer mailer;

    @Test
    void welcomesOnce() {
        signUps.signUp("ada@example.com");
        assertThatThrownBy(() -> signUps.signUp("ada@example.com")).isInstanceOf(DuplicateKeyException.class);

        queues.drain();

        verify(mailer).send("ada@example.com", "Welcome!");
    }

    @Test
    void keepsAWelcomeThatCannotBeSent() {
        doThrow(new IllegalStateException("The mail server is down"))
                .when(mailer)
                .send(any(), any());
        signUps.signUp("bob@example.com");

        queues.drain();
        assertThat(admin.stats("welcomes").scheduled()).isOne();

        queues.advance(Duration.ofHours(1));
        queues.drain();
        DeadLetter letter = admin.deadLetters("welcomes", 10).get(0);
        assertThat(letter.attempts()).isEqualTo(2);
        assertThat(letter.lastError()).contains("The mail server is down");

        reset(mailer);
        admin.redrive(letter.id());
        queues.drain();

        verify(mailer).send("bob@example.com", "Welcome!");
        assertThat(admin.deadLetters("welcomes", 10)).isEmpty();
    }
}
