package dev.txqueue.sample;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import dev.txqueue.MessageFilter;
import dev.txqueue.QueueListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** Replaying from history, and moving to another queue. */
class DashboardReplayTest extends DashboardFixture {

    record Quote(String product, int cents) {}

    static class Quotes {
        final List<String> asked = new CopyOnWriteArrayList<>();

        @QueueListener("quotes")
        Quote quote(String product) {
            asked.add(product);
            return new Quote(product, 1250);
        }
    }

    @Test
    void readsAResultAndReplaysOneMessageASelectionAndAFilter(@Autowired Quotes quotes) {
        long mug = outbox.send("quotes", "mug").id();
        long teapot = outbox.send("quotes", "teapot").id();
        outbox.send("quotes", "samovar");
        Page page = open("message?id=" + mug);

        assertThat(browser.region("Result")).containsText("\"cents\": 1250");
        browser.button("Replay").click();
        browser.button("Replay").click();
        assertThat(toast(page)).containsText("Replayed as message #");

        go(page, "history?queue=quotes");
        assertThat(page.locator("tbody tr")).hasCount(4);
        page.getByLabel("Select message " + teapot).check();
        browser.button("Replay selected").click();
        browser.button("Replay").click();
        assertThat(toast(page)).hasText("Replayed 1 message");
        assertThat(page.locator("tbody tr")).hasCount(5);

        page.getByLabel("Text in payload or error").fill("mug");
        browser.button("Search").click();
        assertThat(page.locator("tbody tr")).hasCount(2);
        browser.button("Replay matching").click();
        browser.button("Replay").click();

        assertThat(toast(page)).hasText("Replayed 2 messages");
        await().atMost(Duration.ofMinutes(1)).until(() -> quotes.asked.size() >= 7);
        assertThat(quotes.asked).containsExactlyInAnyOrder("mug", "mug", "mug", "mug", "teapot", "teapot", "samovar");
    }

    @Test
    void movesOneMessageASelectionAndWhatAFilterCounted() {
        List<Long> ids = kill("misrouted", "One", "Two", "Three");
        long waiting = outbox.send("misrouted", "job").id();
        Page page = open("message?id=" + ids.get(0));

        browser.button("Move").click();
        moveTo(page, "misrouted");
        assertThat(page.locator("dialog")).containsText("in that queue already");
        moveTo(page, "first-stop");
        assertThat(page.locator(".subtitle")).hasText("In first-stop");

        go(page, "messages?queue=misrouted");
        page.getByLabel("Select message " + ids.get(1)).check();
        browser.button("Move selected").click();
        moveTo(page, "second-stop");
        assertThat(page.locator("tbody tr")).hasCount(2);

        browser.button("Move matching").click();
        assertThat(page.locator("dialog")).containsText("2 messages");
        long late = outbox.send("misrouted", "job").id();
        moveTo(page, "third-stop");

        assertThat(toast(page)).hasText("Moved 2 messages");
        assertThat(List.of(ids.get(0), ids.get(1), ids.get(2), waiting, late))
                .map(id -> admin.find(id).orElseThrow().queue())
                .containsExactly("first-stop", "second-stop", "third-stop", "third-stop", "misrouted");
    }

    @Test
    void aMoveThatIsStoppedAfterItsFirstBatchHasSplitNoKey() {
        outbox.queue("long-key").orderingKey("k").send("first");
        outbox.queue("long-key").sendAll(Collections.nCopies(1100, "plain"));
        outbox.queue("long-key").orderingKey("k").send("last");
        Page page = open("messages?queue=long-key");
        List<Route> held = new ArrayList<>();
        page.route("**/data/messages/move", held::add);

        browser.button("Move matching").click();
        assertThat(page.locator("dialog")).containsText("1,102 messages");
        moveTo(page, "long-key-renamed");
        page.waitForCondition(() -> !held.isEmpty());
        browser.button("Stop").click();
        held.get(0).resume();

        assertThat(toast(page)).containsText("Stopped");
        assertThat(admin.browse(MessageFilter.inQueue("long-key-renamed").withKey("k"), null, 10)
                        .messages())
                .hasSize(2);
        assertThat(admin.stats("long-key").ready()).isEqualTo(101);
    }

    private static void moveTo(Page page, String queue) {
        page.getByLabel("To the queue").fill(queue);
        browser.button("Move").click();
    }
}
