package dev.txqueue.sample;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each value is shown as it is stored, and no two look alike. */
class DashboardTextTest extends DashboardFixture {

    @Test
    void bytesThatAreNotTextAreShownInHex() {
        long id = outbox.send("bytes", new byte[] {-1, -2, -128}).id();

        open("message?id=" + id);

        assertThat(browser.region("Payload")).containsText("not UTF-8 text");
        assertThat(browser.region("Payload")).containsText("FF FE 80");
    }

    @Test
    void whatCannotBeSeenIsMarked() {
        long id = outbox.queue("mail\u200B")
                .orderingKey(" ")
                .dedupKey("p\u0430y e\u0301 ⟨SP⟩")
                .header("empty", "")
                .header("spaced", "a  b\n")
                .send("\u202E0001\0 \nend\n".getBytes(StandardCharsets.UTF_8))
                .id();

        Page page = open("message?id=" + id);

        for (String shown : List.of(
                "mail⟨U+200B⟩",
                "Ordering key⟨SP⟩",
                "p⟨U+0430⟩y e⟨U+0301⟩ ⟨U+27E8⟩SP⟩",
                "a⟨SP⟩⟨SP⟩b⟨LF⟩",
                "empty(empty)")) {
            assertThat(page.locator("main")).containsText(shown);
        }
        assertThat(page.locator("pre.payload").textContent()).isEqualTo("⟨U+202E⟩0001⟨NUL⟩⟨SP⟩\nend⟨LF⟩");
        browser.link("mail⟨U+200B⟩").click();
        assertThat(page).hasTitle("mail⟨U+200B⟩ · TxQueue");
        browser.button("Send a message").click();
        browser.button("Send").click();
        assertThat(toast(page)).containsText("Sent message");
        assertThat(admin.stats("mail").ready()).isZero();
    }

    @Test
    void rightToLeftTextLeavesNamesBeforeTheirValues() {
        long id = outbox.send("hebrew", Map.of("שם", "דוד")).id();
        Page page = open("message?id=" + id);
        String leftEdge = """
                (pre, word) => {
                  const texts = document.createTreeWalker(pre, NodeFilter.SHOW_TEXT);
                  while (!texts.nextNode().data.includes(word));
                  const range = new Range();
                  range.setStart(texts.currentNode, texts.currentNode.data.indexOf(word));
                  range.setEnd(texts.currentNode, range.startOffset + 1);
                  return Math.round(range.getBoundingClientRect().left);
                }""";
        Locator payload = page.locator("pre.payload");

        assertThat((int) payload.evaluate(leftEdge, "שם")).isLessThan((int) payload.evaluate(leftEdge, "דוד"));
        browser.button("As stored").click();
        assertThat(payload).containsText("\":\"");
        assertThat((int) payload.evaluate(leftEdge, "שם")).isLessThan((int) payload.evaluate(leftEdge, "דוד"));
    }

    @Test
    void aLongKeyIsShownWhole() {
        String key = "k".repeat(300) + "-end";
        outbox.queue("long-keys").orderingKey(key).send("job");

        Locator cell = open("messages?queue=long-keys").locator("td[data-title^=Key] > div");

        assertThat(cell).containsText(key);
        assertThat(cell.evaluate("it => it.scrollHeight <= it.clientHeight")).isEqualTo(true);
    }

    @Test
    void saysHowManyGroupsThereAre() {
        kill("various", IntStream.range(0, 205).mapToObj(i -> "Error e" + i).toArray(String[]::new));

        open("dead-letters?queue=various");

        assertThat(browser.region("various")).containsText("The largest 50 of 205 groups");
        assertThat(browser.region("various").locator("h2")).hasText("various 205");
        assertThat(browser.region("various")).not().containsText("Only the oldest");
    }
}
