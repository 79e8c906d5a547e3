package dev.txqueue.sample;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The one search box. */
class DashboardSearchTest extends DashboardFixture {

    @Test
    void findsByIdKeyPayloadAndErrorWithinASpanOfTime() {
        long failed = kill("sought-dead", "No stock for parcel-77").get(0);
        long keyed = outbox.queue("sought").dedupKey("parcel-77").send("job").id();
        long mentioned = outbox.send("sought", "Ship parcel-77 today").id();
        Page page = open("");
        Locator box = page.getByLabel("An id, a key, or text");
        Locator byText = browser.region("In a payload or an error");

        browser.link("Search").click();
        assertThat(box).isFocused();
        page.keyboard().type("parcel-77\n");
        assertThat(browser.region("With this key").locator(".id")).hasText("#" + keyed);
        assertThat(byText.locator(".id")).hasText(new String[] {"#" + mentioned, "#" + failed});

        String future = LocalDateTime.now().plusDays(2).toLocalDate() + "T00:00";
        page.getByLabel("Sent from").fill(future);
        browser.button("Search").click();
        assertThat(byText).containsText("None.");
        assertThat(browser.region("With this key")).containsText("None.");
        page.getByLabel("Sent from").clear();
        page.getByLabel("Sent before").fill(future);
        browser.button("Search").click();
        byText.getByText("Show as a list").click();
        assertThat(browser.region("Results").locator(".id")).hasCount(2);
        assertThat(page.getByLabel("Sent before").inputValue()).startsWith(future);

        page.goBack();
        box.fill("#" + failed);
        box.press("Enter");
        assertThat(browser.region("With this id")).containsText("No stock for parcel-77");
        box.fill("9".repeat(30));
        box.press("Enter");
        assertThat(browser.region("With this id")).hasCount(0);
        assertThat(byText).containsText("None.");
    }

    @Test
    void whatIsFoundFirstIsShownAtOnceAndStays() {
        long id = outbox.queue("searched-slowly")
                .orderingKey("slow-1")
                .send("job")
                .id();
        Page page = open("search");
        List<Route> held = new ArrayList<>();
        page.route(url -> url.contains("contains="), held::add);
        page.locator("[name=for]").fill("slow-1");
        browser.button("Search").click();
        Locator byText = browser.region("In a payload or an error");

        assertThat(row(page, id)).isVisible();
        assertThat(byText).containsText("Searching");
        page.waitForCondition(() -> !held.isEmpty());
        held.get(0).resume();
        page.unrouteAll();

        assertThat(byText).not().containsText("Searching");
        assertThat(row(page, id).count()).isOne();
    }
}
