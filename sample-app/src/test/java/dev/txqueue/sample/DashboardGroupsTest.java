package dev.txqueue.sample;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.txqueue.LimitedGroup;
import dev.txqueue.QueueListener;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A queue's groups, and why its messages wait. */
class DashboardGroupsTest extends DashboardFixture {

    static class Tenants {
        @QueueListener("tenants")
        void serve(String job) {}

        @QueueListener("metered")
        void meter(String job) {}
    }

    @Test
    void seesAGroupOutOfPermitsAndPausesAndResumesAnother() {
        outbox.queue("tenants").group("greedy").sendAll(Collections.nCopies(3, "job"));
        Page page = open("queue?name=tenants");
        Locator why = browser.region("Why messages wait");
        assertThat(browser.region("Groups").locator("[data-key=greedy]")).containsText("Out of permits");
        assertThat(why).containsText("Out of permits: greedy");

        browser.button("Pause a group").click();
        page.locator("dialog [name=group]").fill("acme⟨LF⟩");
        browser.button("Pause").click();
        assertThat(why).containsText("Paused groupsacme⟨LF⟩");
        assertThat(admin.limitedGroups("tenants", null, 10))
                .filteredOn(LimitedGroup::paused)
                .extracting(LimitedGroup::group)
                .containsExactly("acme\n");
        long held = outbox.queue("tenants").group("acme\n").send("job").id();

        // After the next refresh, "Largest groups" has this button too.
        browser.region("Groups").getByText("Resume group").click();
        browser.button("Resume").click();
        await().atMost(Duration.ofMinutes(1)).until(() -> admin.find(held).isEmpty());
        assertThat(why).not().containsText("Paused groups");
    }

    @Test
    void findsTheLargestGroupAndPausesIt() {
        outbox.queue("uneven").group("small").sendAll(Collections.nCopies(2, "job"));
        outbox.queue("uneven").group("large").sendAll(Collections.nCopies(40, "job"));
        open("queue?name=uneven");
        Locator rows = browser.region("Largest groups").locator("tbody tr");

        assertThat(rows.locator(".number")).hasText(new String[] {"40", "2"});
        rows.first().locator("button").click();
        browser.button("Pause").click();

        assertThat(rows.first().locator(".lead")).hasText("large Paused");
    }

    @Test
    void readsAQueuesPaceAndTheLimitThatSetsIt() {
        outbox.queue("metered").sendAll(Collections.nCopies(2000, "job"));
        Page page = open("?find=metered");
        Locator row = browser.region("Queues").locator("tbody tr");

        assertThat(row.locator("[data-title=Rate]")).hasText(Pattern.compile("^[0-2][.\\d]*/s$"));
        assertThat(row.locator("[data-title='Handler time']")).hasText(Pattern.compile("^[.\\d]+m?s$"));
        assertThat(row.locator("[data-title='Backlog gone']")).hasText(Pattern.compile("^In \\d+[mh]"));
        row.locator(".lead a").click();

        assertThat(browser.region("Why messages wait")).containsText("The rate-limit is 2/s");
        assertThat(browser.region("Settings in force")).containsText("rate-limit2/s");
        admin.pause("metered");
        assertThat(page.locator(".pace")).containsText("Not shrinking");
        admin.purge("metered");
    }

    @Test
    void pagesThroughGroups() {
        IntStream.range(10, 35).forEach(i -> admin.pauseGroup("crowded", "tenant-" + i));
        open("queue?name=crowded");
        Locator names = browser.region("Groups").locator("td.lead");

        assertThat(names).hasCount(20);
        browser.link("Next page").click();

        assertThat(names).hasCount(5);
        assertThat(names.first()).hasText("tenant-30");
    }

    @Test
    void namesEachReasonToWaitOnlyWhileItHolds() {
        outbox.queue("stuck").orderingKey("order-5").sendAll(List.of("first", "second"));
        receiver.receive("stuck", 1, Duration.ofHours(1)).get(0).nack("Refused");
        outbox.queue("stuck").delay(Duration.ofDays(1)).send("later");
        admin.pause("stuck");
        open("queue?name=stuck");
        Locator reasons = browser.region("Why messages wait").locator("strong");

        assertThat(reasons)
                .hasText(new String[] {"A pause", "No listener", "A held key", "A key or a group", "Not due yet"});
        assertThat(browser.region("Why messages wait")).containsText("holds back order-5");
        browser.button("Resume").click();

        assertThat(reasons.first()).hasText("No listener");
    }
}
