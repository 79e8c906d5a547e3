package dev.txqueue.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.txqueue.MessageFilter;
import dev.txqueue.QueueAdmin;
import dev.txqueue.sample.Order.Status;
import dev.txqueue.sample.PaymentProvider.Card;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;

/** Stops the shop and its database while a checkout waits, and starts them again. */
@ExtendWith(OutputCaptureExtension.class)
class CheckoutRestartTest {

    private final String data = "target/postgres-" + UUID.randomUUID();

    @Test
    void aCheckoutGoesOnFromItsWait(CapturedOutput log) {
        Order order;
        try (ConfigurableApplicationContext shop = start()) {
            order = shop.getBean(Orders.class).place(new NewOrder("teapot", 1, Card.DECLINED));
            QueueAdmin admin = shop.getBean(QueueAdmin.class);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> log.getAll().contains("WAITING")
                            && admin.stats("checkout").scheduled() == 1);
        }

        try (ConfigurableApplicationContext shop = start()) {
            assertThat(shop.getBean(Orders.class).offerCard(order, Card.GOOD)).isTrue();

            QueueAdmin admin = shop.getBean(QueueAdmin.class);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> admin.browse(MessageFilter.inQueue("checkout"), null, 1)
                                    .messages()
                                    .isEmpty()
                            && shop.getBean(OrderRepository.class)
                                            .find(order.id())
                                            .orElseThrow()
                                            .status()
                                    == Status.PAID);
            assertThat(admin.deadLetters("payments", 10)).hasSize(1);
        }
        assertThat(log.getAll()).containsOnlyOnce("WAITING").containsOnlyOnce("Charged 2400 cents");
    }

    private ConfigurableApplicationContext start() {
        return SpringApplication.run(
                ShopApplication.class, "--shop.demo=false", "--server.port=0", "--shop.data-directory=" + data);
    }
}
