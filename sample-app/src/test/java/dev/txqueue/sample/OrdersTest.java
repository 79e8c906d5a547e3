package dev.txqueue.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.QueueAdmin;
import dev.txqueue.observation.Outcome;
import dev.txqueue.sample.Mail.RemindToPay;
import dev.txqueue.sample.Mail.SendReceipt;
import dev.txqueue.sample.Order.Status;
import dev.txqueue.sample.PaymentProvider.Card;
import dev.txqueue.test.AutoConfigureTxQueue;
import dev.txqueue.test.Delivered;
import dev.txqueue.test.TxQueueTester;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.bean.override.convention.TestBean;
import org.springframework.transaction.annotation.Transactional;

/** Days of the shop's life, with no waiting. Each test is rolled back. */
@SpringBootTest(
        properties = {"shop.demo=false", "shop.data-directory=target/postgres-${random.uuid}", "shop.report-step=0s"})
@ExtendWith(OutputCaptureExtension.class)
@DirtiesContext
@Transactional
@AutoConfigureTxQueue
class OrdersTest {

    @Autowired
    TxQueueTester queues;

    @Autowired
    QueueAdmin admin;

    @Autowired
    Orders orders;

    @Autowired
    OrderRepository repository;

    @Autowired
    Timeline timeline;

    @Autowired
    Customers customers;

    @Autowired
    Catalog catalog;

    @TestBean
    PaymentProvider provider;

    /** For a flaky card it never answers. */
    static PaymentProvider provider() {
        return new PaymentProvider() {
            @Override
            boolean charge(String idempotencyKey, long cents, Card card) throws IOException {
                if (card == Card.FLAKY) {
                    throw new IOException("The payment provider timed out");
                }
                return super.charge(idempotencyKey, cents, card);
            }
        };
    }

    @Test
    void remindsOfAnUnpaidOrderAfterThreeDays(CapturedOutput log) {
        Order order = orders.place(new NewOrder("teapot", 1, Card.DECLINED));
        assertThat(queues).hasSent("reminders", new RemindToPay(order.id())).withDelay(Duration.ofDays(3));

        queues.advance(Duration.ofHours(71));
        queues.drain();
        assertThat(log).doesNotContain("Mailed a reminder");

        queues.advance(Duration.ofHours(1));
        queues.drain();
        assertThat(log).contains("Mailed a reminder that order " + order.id());
    }

    @Test
    void aPaymentCancelsTheReminder() {
        Order order = orders.place(new NewOrder("teapot", 1, Card.DECLINED));
        queues.drain();
        queues.advance(Duration.ofDays(2));
        assertThat(admin.stats("reminders").scheduled()).isOne();

        orders.offerCard(order, Card.GOOD);
        queues.drain();
        queues.advance(Duration.ofDays(2));

        assertThat(queues.drain("reminders")).isEmpty();
        assertThat(queues.sent("receipts", SendReceipt.class)).containsExactly(new SendReceipt(order.id()));
        assertThat(timeline.of(order.id())).containsExactly("OrderPlaced", "OrderPaid");
    }

    @Test
    void eachCustomerGetsAWeeklyNewsletterUntilTheyLeave(CapturedOutput log) {
        customers.save("ada", ZoneId.of("Asia/Tokyo"));
        customers.save("bob", ZoneId.of("UTC"));

        queues.advance(Duration.ofDays(7));
        assertThat(queues.drain("newsletters")).hasSize(2);
        assertThat(log.getAll())
                .containsPattern("ada the newsletter of .*T23:00:00Z")
                .containsPattern("bob the newsletter of .*T08:00:00Z");

        assertThat(customers.delete("ada")).isTrue();
        queues.advance(Duration.ofDays(7));
        assertThat(queues.drain("newsletters")).hasSize(1);
        assertThat(queues.sent("newsletters", Customers.SendNewsletter.class))
                .last()
                .isEqualTo(new Customers.SendNewsletter("bob"));
    }

    @Test
    void aBurstOfPriceChangesCostsOneReindex(CapturedOutput log) {
        List.of(800, 700, 600).forEach(cents -> catalog.changePrice("mug", cents));
        assertThat(queues.drain("search")).hasSize(3);

        queues.advance(Duration.ofSeconds(5));
        queues.drain("reindex");

        assertThat(log).containsOnlyOnce("Indexed the mug").contains("Indexed the mug at 600 cents");
    }

    @Test
    void givesUpOnAPaymentAfterEightAttempts() {
        Order order = orders.place(new NewOrder("mug", 2, Card.FLAKY));

        queues.drain("checkout");

        for (int attempt = 1; attempt <= 7; attempt++) {
            assertThat(queues.drain("payments")).extracting(Delivered::outcome).containsExactly(Outcome.RETRIED);
            queues.advance(Duration.ofHours(1));
        }
        queues.drain();

        assertThat(admin.deadLetters("payments", 10)).singleElement().satisfies(letter -> {
            assertThat(letter.attempts()).isEqualTo(8);
            assertThat(letter.lastError()).contains("timed out");
        });
        assertThat(repository.find(order.id()).orElseThrow().status()).isEqualTo(Status.PAYMENT_FAILED);
    }
}
