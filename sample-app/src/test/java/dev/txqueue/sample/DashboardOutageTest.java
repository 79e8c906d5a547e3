package dev.txqueue.sample;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The page says only what is true, in an outage too. */
class DashboardOutageTest extends DashboardFixture {

    @Test
    void aQueuesPageTellsOfAStoppedDatabaseAndComesBack() {
        Page page = open("queue?name=payments");
        Locator live = page.locator("#live");
        assertThat(live).hasAttribute("data-state", "live");

        NETWORK.refuseConnections();
        try {
            NETWORK.cutConnections();
            assertThat(live).hasAttribute("data-state", "stale");
            assertThat(page.locator("#trouble"))
                    .containsText(Pattern.compile("The database (cannot be used|has not answered)"));
        } finally {
            NETWORK.acceptConnections();
        }

        assertThat(live).hasAttribute("data-state", "live");
        assertThat(page.locator("#trouble")).isEmpty();
    }

    @Test
    void aFrozenApplicationIsNoticedAndTheOldPageDoesNotStandInForTheNext() {
        Page page = open("queue?name=payments");
        assertThat(page.locator("main")).containsText("Counted");
        List<Route> held = new ArrayList<>();
        page.route("**/data/**", held::add);

        assertThat(page.locator("#trouble")).containsText("This page is from");
        assertThat(page.locator("#live")).hasAttribute("data-state", "stale");
        page.navigate(url("queue?name=reports"));

        assertThat(page.locator("h1")).hasText("reports");
        assertThat(browser.button("Purge")).hasCount(0);
    }

    @Test
    void aPublishThatNobodyGetsIsNotCalledSent() {
        Page page = open("queue?name=nobody");

        browser.button("Send a message").click();
        page.getByLabel("To a").selectOption("topic");
        browser.button("Send").click();

        assertThat(toast(page)).containsText("No queue is subscribed");
    }

    @Test
    void sendsFromSqlAreCharted() {
        jdbc.sql("SELECT count(*) FROM generate_series(1, 5000) n, txqueue.send('from-sql', n::text)")
                .query(Long.class)
                .single();
        open("queue?name=from-sql");

        assertThat(browser.region("Throughput").locator(".legend.sent")).hasText("Sent5,000");
        admin.purge("from-sql");
    }

    @Test
    void theOverviewClaimsNothingThatNoNodeReported() {
        Page page = open("?window=1h");

        assertThat(browser.region("Throughput")).containsText("Not reported");

        assertThat(page.locator("[data-title=Served]").first()).hasText("By 1 live node");
    }
}
