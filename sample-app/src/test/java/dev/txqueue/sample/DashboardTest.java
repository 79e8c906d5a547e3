package dev.txqueue.sample;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.txqueue.DeadLetterException;
import dev.txqueue.Delivery;
import dev.txqueue.Destination;
import dev.txqueue.MessageType;
import dev.txqueue.QueueListener;
import dev.txqueue.sample.PaymentProvider.Card;
import java.math.BigInteger;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** An operator at the shop's dashboard. */
class DashboardTest extends DashboardFixture {

    private static final String MARKUP = "\"'><img src=x onerror=alert()>&amp;";
    private static final String BIG = "9007199254740993";

    @MessageType("type" + MARKUP)
    record Note(String text, BigInteger number) {}

    static class Marked {
        @QueueListener(value = "queue" + MARKUP, topic = "topic" + MARKUP)
        void fail(Note note, Delivery delivery) {
            delivery.log("log" + MARKUP);
            throw new DeadLetterException("error" + MARKUP);
        }
    }

    @Test
    void findsAFailureReadsItsErrorAndRedrivesIt(@Autowired Orders orders, @Autowired OrderRepository repository) {
        long order = orders.place(new NewOrder("mug", 1, Card.FLAKY)).id();
        Page page = open("");

        page.getByLabel("Find a queue").fill("payments");
        page.locator("tr[data-key=payments] [data-title=Dead] a").click();
        assertThat(browser.region("payments")).containsText("IOException: The payment provider timed out");
        browser.region("payments").getByText(Pattern.compile("^#\\d+$")).click();
        assertThat(browser.region("Payload")).containsText("\"card\": \"FLAKY\"");
        assertThat(browser.region("Attempts").getByText("PaymentProvider.charge"))
                .isVisible();
        browser.button("Redrive").click();

        assertThat(page.locator("main")).containsText("This message is not here");
        assertThat(repository.find(order).orElseThrow().status()).isEqualTo(Order.Status.PAID);
    }

    @Test
    void watchesALongJobsProgressAndCancelsIt(@Autowired SalesReport report) {
        long id = report.request(366);
        Page page = open("");

        page.getByLabel("Find a queue").fill("reports");
        page.locator("tr[data-key=reports] [data-title=Running] a").click();
        browser.link("#" + id).click();
        Locator progress = page.getByRole(AriaRole.PROGRESSBAR);
        assertThat(progress).hasAttribute("max", "366");
        assertThat(progress).not().hasAttribute("value", progress.getAttribute("value"));
        browser.button("Cancel").click();
        browser.button("Go back").click();
        assertThat(progress).not().hasAttribute("value", progress.getAttribute("value"));
        browser.button("Cancel").click();
        browser.button("Cancel the message").click();

        assertThat(page.locator("main")).containsText("This message is not here");
        assertThat(admin.stats("reports").running()).isZero();
    }

    @Test
    void showsMarkupAndLargeNumbersAsExactTextOnEveryPage() {
        String queue = "queue" + MARKUP;
        jdbc.sql("SELECT setval('txqueue.message_id', " + BIG + " - 1)").query().singleValue();
        Destination marked = outbox.queue(queue).header("name" + MARKUP, "value" + MARKUP);
        Note note = new Note("<script>alert()</script>", new BigInteger(BIG + "1"));
        long id = marked.orderingKey("key" + MARKUP)
                .dedupKey("dedup" + MARKUP)
                .send(note)
                .id();
        marked.group("group" + MARKUP).delay(Duration.ofDays(1)).send(note);
        await().atMost(Duration.ofMinutes(1)).until(() -> admin.stats(queue).dead() == 1);
        String encoded = URLEncoder.encode(queue, StandardCharsets.UTF_8);
        Page page = open("");
        page.setViewportSize(360, 740);

        Map.of(
                        "",
                        List.of("queue", "topic"),
                        "queue?name=" + encoded,
                        List.of("queue", "type", "key", "group"),
                        "messages?queue=" + encoded,
                        List.of("queue", "type", "key", "group", "error"),
                        "dead-letters",
                        List.of("queue", "key", "error"),
                        "message?id=" + id,
                        List.of("queue", "type", "key", "dedup", "name", "value", "log", "error"))
                .forEach((address, fields) -> {
                    go(page, address);
                    fields.forEach(field -> assertThat(page.locator("main")).containsText(field + MARKUP));
                    assertThat(page.locator("main img, main script")).hasCount(0);
                    assertThat(page.evaluate("document.documentElement.scrollWidth"))
                            .as(address)
                            .isEqualTo(360);
                });

        go(page, "messages?queue=" + encoded);
        browser.link("#" + BIG).click();
        assertThat(browser.region("Payload")).containsText("\"number\": " + BIG + "1");
        browser.button("As stored").click();
        assertThat(page.locator("pre.payload"))
                .hasText(admin.find(id).orElseThrow().payload());
        browser.button("Discard").click();
        browser.button("Discard").click();
        assertThat(page.getByRole(AriaRole.STATUS)).hasText("Discarded message #" + BIG);
        assertThat(admin.find(id)).isEmpty();
    }

    @Test
    void sendsAndPurgesByKeyboardAlone() {
        Page page = open("queue?name=typed");

        tabTo(page, browser.button("Send a message")).press("Enter");
        tabTo(page, page.getByLabel("Payload, as JSON")).press("ControlOrMeta+A");
        page.keyboard().type("{\"n\": " + BIG + "}");
        tabTo(page, browser.button("Send")).press("Enter");
        assertThat(browser.region("Messages")).containsText("Ready");
        assertThat(browser.button("Send a message")).isFocused();
        long id = Long.parseLong(page.locator("tbody tr").getAttribute("data-key"));
        assertThat(admin.find(id).orElseThrow().payload()).isEqualTo("{\"n\": " + BIG + "}");

        tabTo(page, browser.button("Purge")).press("Enter");
        assertThat(browser.button("Go back")).isFocused();
        assertThat(page.locator("dialog")).containsText("1 message will be deleted");
        tabTo(page, browser.button("Purge")).press("Enter");
        assertThat(page.getByRole(AriaRole.STATUS)).hasText("Purged 1 message");
    }

    @Test
    void filtersPagesAndPurgesWhatMatches() {
        outbox.queue("bulk").header("tenant", "acme").sendAll(Collections.nCopies(60, "job"));
        outbox.queue("bulk").header("tenant", "other").send("job");
        Page page = open("messages");

        page.locator("[name=queue]").fill("bulk");
        page.locator("[name=headerName]").fill("tenant");
        page.locator("[name=headerValue]").fill("acme");
        browser.button("Search").click();
        assertThat(browser.link("Next page")).hasAttribute("href", Pattern.compile("acme"));
        browser.link("Next page").click();
        assertThat(page.locator("tbody tr")).hasCount(10);
        browser.button("Purge matching").click();
        browser.button("Purge").click();

        assertThat(page.getByRole(AriaRole.STATUS)).hasText("Purged 60 messages");
        assertThat(admin.stats("bulk").ready()).isOne();
    }

    private static Locator tabTo(Page page, Locator target) {
        for (int presses = 0; presses < 60 && !(Boolean) target.evaluate("it => it.matches(':focus')"); presses++) {
            page.keyboard().press("Tab");
        }
        assertThat(target).isFocused();
        return target;
    }
}
