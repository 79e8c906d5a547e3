package dev.txqueue.sample;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.txqueue.MessageFilter;
import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import dev.txqueue.Workflow;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** An operator at a workflow's page. */
class DashboardWorkflowTest extends DashboardFixture {

    static class Shipping {
        final AtomicBoolean scalesWork = new AtomicBoolean();
        private final Outbox outbox;

        Shipping(Outbox outbox) {
            this.outbox = outbox;
        }

        @QueueListener("shipments")
        String ship(String order, Workflow flow) {
            flow.step("reserve", String.class, () -> "shelf-12");
            if (order.equals("heavy")) {
                flow.step("weigh", Integer.class, this::weigh);
            } else if (order.equals("audited")) {
                flow.call(
                        "audit", outbox.queue("reports"), new SalesReport.BuildReport(LocalDate.of(2020, 12, 31), 366));
            } else if (order.equals("bulky")) {
                flow.callAll("pack", outbox.queue("packers"), Collections.nCopies(12, "box"), String.class);
            }
            return flow.awaitSignal("approved", String.class, Duration.ofDays(3))
                    .orElse("nobody");
        }

        @QueueListener("customs")
        void clear(String order, Workflow flow) {
            flow.step("declare", () -> {
                throw new IllegalStateException("The office is shut");
            });
        }

        private int weigh() {
            if (!scalesWork.get()) {
                throw new IllegalStateException("The scales are off");
            }
            return 4200;
        }
    }

    @Test
    void readsAFailedStepRedrivesItAndSendsTheSignalThatItThenWaitsFor(@Autowired Shipping shipping) {
        long id = outbox.send("shipments", "heavy").id();
        Page page = open("message?id=" + id);
        Locator weigh = browser.region("Steps").locator("[data-key='1 weigh']");

        assertThat(page.locator("h1")).hasText("Workflow #" + id + " Dead");
        assertThat(browser.region("Steps")).containsText("\"shelf-12\"");
        assertThat(weigh).containsText("The scales are off");
        shipping.scalesWork.set(true);
        browser.button("Redrive").click();
        assertThat(weigh.locator(".outcome")).hasText("4200");
        assertThat(weigh).containsText("1 failed attempt");
        assertThat(weigh.locator(".failures")).containsText("The scales are off");
        assertThat(browser.region("Waiting for")).containsText("The signal approved");
        assertThat(browser.region("Waiting for")).containsText("in 2d 23h");

        browser.button("Send a signal").click();
        assertThat(page.locator("dialog [name=name]")).hasValue("approved");
        page.getByLabel("Payload, as JSON").fill("\"Ada\"");
        browser.button("Send").click();

        assertThat(browser.region("Result")).containsText("\"Ada\"");
        assertThat(browser.region("Waiting for")).hasCount(0);
    }

    @Test
    void followsItsCallsToOneOfThemAndBackAndCancelsIt() {
        long id = outbox.send("shipments", "bulky").id();
        Page page = open("message?id=" + id);
        Locator calls = browser.region("Calls").locator("tbody tr");

        assertThat(browser.region("Waiting for")).containsText("0 of 12 ended");
        receiver.receive("packers", 1, Duration.ofHours(1)).get(0).ack();
        receiver.receive("packers", 1, Duration.ofHours(1)).get(0).nack("Out of tape");
        assertThat(browser.region("Waiting for")).containsText("2 of 12 ended");
        assertThat(calls.nth(1)).containsText("Out of tape");
        browser.link("Next page").click();
        assertThat(calls).hasCount(2);
        calls.last().locator("a").click();
        assertThat(page.locator(".subtitle")).hasText("In packers, called by workflow #" + id);
        browser.link("#" + id).click();
        assertThat(browser.region("Steps")).isVisible();
        browser.button("Cancel").click();
        browser.button("Cancel the message").click();

        assertThat(page.locator("main")).containsText("This message is not here");
        await().atMost(Duration.ofMinutes(1)).until(() -> admin.stats("packers").ready() == 0);
    }

    @Test
    void seesWhichStepIsBeingRetriedBeforeAnythingIsRecorded() {
        long id = outbox.send("customs", "crate").id();
        open("message?id=" + id);
        Locator declare = browser.region("Steps").locator("[data-key='1 declare']");

        assertThat(declare).containsText("declare Retrying");
        browser.button("Run now").click();

        assertThat(declare).containsText("2 failed attempts");
        assertThat(declare.locator(".failures li").last()).containsText("The office is shut");
        admin.cancel(id);
    }

    @Test
    void showsTheProgressOfARunningCall() {
        long id = outbox.send("shipments", "audited").id();
        open("message?id=" + id);
        try {
            assertThat(browser.region("Calls")).containsText("Running");
            assertThat(browser.region("Calls").locator("progress")).hasAttribute("max", "366");
        } finally {
            admin.cancel(id);
        }
    }

    @Test
    void aSignalDoesNotReachALaterWorkflowWithTheSameKey() {
        long first = outbox.queue("shipments").dedupKey("light-1").send("light").id();
        Page page = open("message?id=" + first);
        assertThat(browser.region("Waiting for")).isVisible();
        // A wait is recorded while its workflow still runs, and a purge would then only tell that to stop.
        assertThat(page.locator("h1")).hasText("Workflow #" + first + " Scheduled");
        browser.button("Send a signal").click();

        admin.purgeMatching(MessageFilter.inQueue("shipments").withKey("light-1"));
        long second =
                outbox.queue("shipments").dedupKey("light-1").send("light").id();
        assertThat(second).isNotEqualTo(first);
        browser.button("Send").click();

        assertThat(page.locator("dialog")).containsText("it has ended");
    }
}
