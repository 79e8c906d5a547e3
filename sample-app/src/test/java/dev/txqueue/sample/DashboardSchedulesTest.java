package dev.txqueue.sample;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.txqueue.Recurrence;
import dev.txqueue.ScheduleSummary;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** An operator among a schedule for each customer. */
class DashboardSchedulesTest extends DashboardFixture {

    @Test
    void pagesSearchesRunsPausesResumesAndRemoves() {
        Recurrence yearly =
                Recurrence.fixedRate(Duration.ofDays(365)).from(Instant.now().plus(Duration.ofDays(30)));
        IntStream.range(100, 160).forEach(i -> outbox.queue("digests").schedule("digest-" + i, yearly, "job"));
        Page page = open("");
        Locator rows = browser.region("Results").locator("tbody tr");

        browser.link("Schedules").click();
        page.getByLabel("Queue or topic").fill("digests");
        browser.button("Search").click();
        assertThat(rows.last()).containsText("digest-149");
        browser.link("Next page").click();
        assertThat(rows).hasCount(10);
        page.getByLabel("Name starts with").fill("digest-123");
        browser.button("Search").click();
        assertThat(rows).hasCount(1);
        Locator next = rows.locator("[data-title='Next run']");
        assertThat(rows.locator("[data-title=Runs]")).containsText("Every 365d");
        assertThat(next).containsText("in 29d");

        confirm("Run now");
        assertThat(rows.locator("[data-title='Last run']")).containsText(Pattern.compile("(just now|ago)#\\d+"));
        assertThat(admin.stats("digests").ready()).isOne();
        confirm("Pause");
        assertThat(next).hasText("Paused");
        confirm("Resume");
        assertThat(next).containsText("in 29d");
        confirm("Remove");

        assertThat(browser.region("Results")).containsText("No schedules match");
        assertThat(admin.schedules("digests", null, null, 100).schedules())
                .extracting(ScheduleSummary::name)
                .hasSize(59)
                .doesNotContain("digest-123");
    }

    private static void confirm(String verb) {
        browser.button(verb).click();
        browser.button(verb).click();
    }
}
