package dev.txqueue.sample;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.txqueue.MessageFilter;
import dev.txqueue.SendResult;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Finding one's way: among hundreds of queues, on a phone, with Back and by keyboard. */
class DashboardLayoutTest extends DashboardFixture {

    @Test
    void hundredsOfQueuesPutTroubleFirstAndCanBeFilteredAndSorted() {
        IntStream.range(100, 400)
                .forEach(
                        i -> outbox.queue("many-" + i).delay(Duration.ofDays(1)).send("job"));
        outbox.queue("many-250").delay(Duration.ofDays(1)).send("job");
        admin.pause("many-398");
        kill("many-399", "Refused");
        Page page = open("");
        Locator names = browser.region("Queues").locator("td.lead a");

        page.getByLabel("Find a queue").fill("MANY-");
        // The first counts may be from a sample that was taken while the queues were being filled.
        assertThat(names.first()).hasText("many-399");
        assertThat(names).hasCount(50);
        assertThat(names.allTextContents()).startsWith("many-399", "many-398", "many-100");
        page.getByLabel("Order").selectOption("scheduled");
        assertThat(names.first()).hasText("many-250");
        browser.button("Show all 300").click();
        names.last().scrollIntoViewIfNeeded();
        assertThat(browser.region("Queues").locator("th").first()).isInViewport();

        names.last().click();
        assertThat(page.locator("h1")).containsText("many-399");
        page.goBack();
        assertThat(names.last()).isInViewport();
        IntStream.range(100, 400).forEach(i -> admin.purgeMatching(MessageFilter.inQueue("many-" + i)));
    }

    @Test
    void backReturnsToThePlaceInAList() {
        List<SendResult> sent = outbox.queue("scrolled").sendAll(Collections.nCopies(45, "job"));
        Page page = open("messages?queue=scrolled");
        Locator last = browser.link("#" + sent.get(44).id());

        last.click();
        assertThat(browser.region("Payload")).isVisible();
        page.goBack();

        assertThat(last).isInViewport();
    }

    @Test
    void focusStaysAfterPauseResumeAndARefusedSend() {
        Page page = open("queue?name=focused");

        browser.button("Pause").press("Enter");
        browser.button("Pause").press("Enter");
        assertThat(browser.button("Resume")).isFocused();
        page.keyboard().press("Enter");
        assertThat(browser.button("Pause")).isFocused();

        browser.button("Send a message").press("Enter");
        page.getByLabel("Type").fill("txqueue.tick");
        browser.button("Send").press("Enter");
        assertThat(page.locator("dialog")).containsText("reserved");
        assertThat(browser.button("Send")).isFocused();
    }

    @Test
    void onlyACappedCountHasAPlusAndEveryPageFitsASmallPhone() {
        long letter = kill("deep", "Refused").get(0);
        outbox.queue("deep").sendAll(Collections.nCopies(100_001, "job"));
        try {
            Page page = open("queue?name=deep");
            page.setViewportSize(320, 640);

            assertThat(page.locator(".tile.ready strong")).hasText("100,000+");
            assertThat(page.locator(".tile.dead strong")).hasText("1");
            assertThat(page.locator(".tile.ready strong").evaluate("it => it.scrollWidth <= it.clientWidth"))
                    .isEqualTo(true);
            for (String address : List.of(
                    "",
                    "queue?name=deep",
                    "messages",
                    "history",
                    "schedules",
                    "search?for=" + letter,
                    "dead-letters",
                    "message?id=" + letter)) {
                go(page, address);
                assertThat(page.locator("main .card").first()).isVisible();
                assertThat(page.evaluate("document.documentElement.scrollWidth"))
                        .as(address)
                        .isEqualTo(320);
            }
        } finally {
            jdbc.sql("DELETE FROM txqueue.message WHERE queue = 'deep'").update();
        }
    }

    @Test
    void anAddressThatLacksItsNameSaysSo() {
        Page page = open("queue");

        assertThat(page).hasTitle("No such page · TxQueue");
        go(page, "message");
        assertThat(page.locator("h1")).hasText("No such page");
    }
}
