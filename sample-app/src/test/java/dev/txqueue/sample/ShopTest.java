package dev.txqueue.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.txqueue.DeadLetter;
import dev.txqueue.QueueAdmin;
import dev.txqueue.ScheduleSummary;
import dev.txqueue.sample.Order.Status;
import dev.txqueue.sample.PaymentProvider.Card;
import dev.txqueue.sample.ShopController.NewPayment;
import dev.txqueue.sample.ShopController.OrderView;
import java.time.Duration;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.web.client.RestClient;

/** Runs the shop as a reader would: on its embedded database, with the orders that it places by itself. */
@SpringBootTest(
        webEnvironment = WebEnvironment.RANDOM_PORT,
        properties = {"shop.data-directory=target/postgres-${random.uuid}", "shop.report-step=0s"})
@ExtendWith(OutputCaptureExtension.class)
@DirtiesContext
// The demo goes first, because a test sees none of what was logged during another.
@TestMethodOrder(MethodOrderer.MethodName.class)
class ShopTest {

    @LocalServerPort
    int port;

    @Autowired
    QueueAdmin admin;

    @Autowired
    JdbcClient jdbc;

    @Test
    void runsTheDemoAndThenTakesALatePayment(CapturedOutput log) {
        RestClient shop = RestClient.create("http://127.0.0.1:" + port);
        assertThat(jdbc.sql("SHOW fsync").query(String.class).single()).isEqualTo("on");

        eventually(() -> {
            assertThat(shop.get().uri("/orders").retrieve().body(Order[].class))
                    .extracting(Order::id, Order::status)
                    .containsExactly(tuple(4L, Status.PAYMENT_FAILED), tuple(3L, Status.PAID), tuple(1L, Status.PAID));
            assertThat(log).contains("COMMIT: order 1", "ROLLBACK", "RETRY: attempt 2", "DEAD LETTER: order 4");
            assertThat(log).contains("receipt for order 1", "receipt for order 3", "is finished");
        });
        assertThat(admin.deadLetters("payments", 10))
                .extracting(DeadLetter::reason)
                .containsExactly(DeadLetter.Reason.REJECTED);
        assertThat(admin.stats("reminders").scheduled()).isOne();
        assertThat(shop.get().uri("/sales").retrieve().body(SalesReport.DailySales[].class))
                .hasSize(30);

        shop.post()
                .uri("/orders/4/payments")
                .body(new NewPayment(Card.GOOD))
                .retrieve()
                .toBodilessEntity();

        eventually(() -> {
            OrderView view = shop.get().uri("/orders/4").retrieve().body(OrderView.class);
            assertThat(view.timeline()).containsExactly("OrderPlaced", "OrderPaid");
            assertThat(log).containsSubsequence("Packed order 4", "Shipped order 4");
        });
        assertThat(admin.stats("reminders").scheduled()).isZero();
        assertThat(log).doesNotContain("Packed order 2", "order-2");
    }

    @Test
    void takesCustomersAndPrices() {
        RestClient shop = RestClient.create("http://127.0.0.1:" + port);

        shop.put()
                .uri("/customers/ada")
                .body(Map.of("zone", "Asia/Tokyo"))
                .retrieve()
                .toBodilessEntity();
        assertThat(admin.schedules("newsletters", null, null, 10).schedules())
                .extracting(ScheduleSummary::name, ScheduleSummary::zone)
                .containsExactly(tuple("weekly-ada", "Asia/Tokyo"));
        shop.delete().uri("/customers/ada").retrieve().toBodilessEntity();
        assertThat(admin.schedules("newsletters", null, null, 10).schedules()).isEmpty();

        shop.put()
                .uri("/products/samovar/price")
                .body(Map.of("cents", 100))
                .retrieve()
                .toBodilessEntity();
        assertThat(jdbc.sql("SELECT price_cents FROM products WHERE name = 'samovar'")
                        .query(Integer.class)
                        .single())
                .isEqualTo(100);
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(1)).untilAsserted(assertion);
    }
}
