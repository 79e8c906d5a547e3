package dev.txqueue.sample;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import dev.txqueue.MessageDetails;
import dev.txqueue.MessageState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An action changes what was shown and confirmed, and nothing else. */
class DashboardActionsTest extends DashboardFixture {

    @Test
    void aKeyKeepsItsNewlineThroughTheSearchForm() {
        long plain = outbox.queue("keys").orderingKey("order-1").send("job").id();
        long odd = outbox.queue("keys").orderingKey("order-1\n").send("job").id();
        Page page = open("message?id=" + odd);

        browser.region("Details").getByText("order-1").click();
        page.locator("[name=state]").selectOption("dead");
        browser.button("Search").click();
        assertThat(browser.region("Results")).containsText("No messages match");
        page.locator("[name=state]").selectOption("");
        browser.button("Search").click();
        browser.button("Purge matching").click();
        browser.button("Purge").click();

        assertThat(toast(page)).hasText("Purged 1 message");
        assertThat(admin.find(plain)).isPresent();
        assertThat(admin.find(odd)).isEmpty();
    }

    @Test
    void aDoubleClickActsOnOneRowAtMost() {
        List<Long> ids = kill("clicked", "One", "Two");
        Page page = open("messages?queue=clicked&state=dead");

        row(page, ids.get(0))
                .getByText("Redrive")
                .click(new Locator.ClickOptions().setClickCount(2).setDelay(200));
        assertThat(page.locator("dialog")).containsText("#" + ids.get(0));
        assertThat(admin.stats("clicked").dead()).isEqualTo(2);
        browser.button("Redrive").click();

        assertThat(row(page, ids.get(0))).hasCount(0);
        assertThat(admin.stats("clicked").dead()).isOne();
    }

    @Test
    void lettersThatDieWhileTheDialogIsOpenAreSpared() {
        kill("provider", "HTTP 404 from provider", "HTTP 404 from provider");
        Page page = open("dead-letters?queue=provider");

        browser.button("Discard group").click();
        assertThat(page.locator("dialog")).containsText("2 dead letters");
        kill("provider", "HTTP 503 from provider", "HTTP 503 from provider", "HTTP 404 from provider");
        browser.button("Discard").click();

        assertThat(toast(page)).hasText("Discarded 2 dead letters");
        assertThat(admin.stats("provider").dead()).isEqualTo(3);
    }

    @Test
    void aListRefreshesAndAPurgeTakesWhatItCounted() {
        outbox.send("growing", "job");
        Page page = open("messages?queue=growing");
        assertThat(page.locator("tbody tr")).hasCount(1);
        outbox.send("growing", "job");
        assertThat(page.locator("tbody tr")).hasCount(2);

        browser.button("Purge matching").click();
        assertThat(page.locator("dialog")).containsText("2 messages");
        outbox.queue("growing").sendAll(Collections.nCopies(5, "job"));
        browser.button("Purge").click();

        assertThat(toast(page)).hasText("Purged 2 messages");
        assertThat(admin.stats("growing").ready()).isEqualTo(5);
    }

    @Test
    void aKeyThatIsTypedButNotSearchedIsSearchedBeforeAnyPurgeAndRowsShowEveryKey() {
        outbox.queue("unsearched").send("job");
        outbox.queue("unsearched")
                .orderingKey("customer-7")
                .dedupKey("invoice-9")
                .send("job");
        Page page = open("messages?queue=unsearched");

        page.locator("[name=key]").fill("invoice-9");
        browser.button("Purge matching").click();

        assertThat(page.locator("tbody tr")).hasCount(1);
        assertThat(page.locator("dialog")).hasCount(0);
        assertThat(page.locator("tbody tr")).containsText("customer-7");
        assertThat(page.locator("tbody tr")).containsText("invoice-9");
    }

    @Test
    void aLongPurgeShowsItsProgressAndStopsWhenItIsTold() {
        outbox.queue("long").sendAll(Collections.nCopies(2500, "job"));
        Page page = open("queue?name=long");
        List<Route> held = new ArrayList<>();
        page.route("**/data/messages/purge", held::add);

        browser.button("Purge").click();
        browser.button("Purge").click();
        page.waitForCondition(() -> held.size() == 1);
        assertThat(browser.button("Go back")).hasCount(0);
        held.get(0).resume();
        page.waitForCondition(() -> held.size() == 2);
        assertThat(page.locator("dialog progress")).hasAttribute("value", "1000");
        browser.button("Stop").click();
        held.get(1).resume();

        assertThat(toast(page)).hasText("Stopped. Purged 2,000 of 2,500 messages");
        assertThat(admin.stats("long").ready()).isEqualTo(500);
    }

    @Test
    void aDialogDoesNotOutliveItsPage() {
        Page page = open("history");
        page.navigate(url("queue?name=left"));
        browser.button("Purge").click();
        assertThat(page.locator("dialog")).isVisible();

        page.goBack();

        assertThat(page.locator("dialog")).hasCount(0);
    }

    @Test
    void actsOnTheSelectedRowsAlone() {
        List<Long> ids = kill("selected", "One", "Two", "Three", "Four");
        Page page = open("messages?queue=selected&state=dead");

        page.getByLabel("Select message " + ids.get(0)).check();
        page.getByLabel("Select message " + ids.get(2)).check();
        browser.button("Redrive selected").click();
        browser.button("Redrive").click();
        assertThat(toast(page)).hasText("Redrove 2 dead letters");
        assertThat(page.locator("tbody tr")).hasCount(2);
        page.getByLabel("Select all").check();
        page.getByLabel("Select message " + ids.get(1)).uncheck();
        browser.button("Purge selected").click();
        browser.button("Purge").click();

        assertThat(toast(page)).hasText("Purged 1 message");
        assertThat(ids)
                .map(id -> admin.find(id).map(MessageDetails::state).orElse(null))
                .containsExactly(MessageState.READY, MessageState.DEAD, MessageState.READY, null);
    }
}
