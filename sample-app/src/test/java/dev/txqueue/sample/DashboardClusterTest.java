package dev.txqueue.sample;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.txqueue.QueueHealth;
import dev.txqueue.QueueListener;
import dev.txqueue.databases.TcpProxy;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** The shop serves the dashboard, and two more nodes do the work. */
class DashboardClusterTest extends DashboardFixture {

    private static final Set<Integer> HANDLED = ConcurrentHashMap.newKeySet();

    @EnableAutoConfiguration
    static class Worker {
        @QueueListener("parcels")
        void sort(Integer parcel) {
            HANDLED.add(parcel);
        }
    }

    @Test
    void threeNodesComeThroughAnOutageOneAfterAnother() throws IOException {
        try (TcpProxy theirs = TcpProxy.to(DATABASE_PORT);
                ConfigurableApplicationContext first = start(theirs, 3);
                ConfigurableApplicationContext second = start(theirs, 5)) {
            Page page = open("queue?name=parcels");
            Locator live = page.locator("#live");
            Locator subtitle = page.locator(".subtitle");
            assertThat(subtitle).containsText("Listeners on 2 live nodes");
            assertThat(browser.region("Settings in force")).containsText("Nodes differ");

            try {
                List.of(NETWORK, theirs).forEach(network -> {
                    network.refuseConnections();
                    network.cutConnections();
                });
                assertThat(live).hasAttribute("data-state", "stale");
                assertThat(page.locator("#trouble"))
                        .containsText(Pattern.compile("The database (cannot be used|has not answered)"));
                jdbc.sql("SELECT count(*) FROM generate_series(1, 300) n, txqueue.send('parcels', n::text)")
                        .query(Long.class)
                        .single();
                // The outage has now lasted a minute, which is longer than a node may be silent.
                jdbc.sql("UPDATE txqueue.node SET seen_at = seen_at - 60000000").update();
            } finally {
                NETWORK.acceptConnections();
            }

            assertThat(page.locator(".tile.ready strong")).hasText("300");
            assertThat(subtitle.textContent()).contains("Listeners on 2 live nodes");
            assertThat(live).hasAttribute("data-state", "live");
            assertThat(page.locator("#trouble")).isEmpty();

            theirs.acceptConnections();
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> HANDLED.size() == 300
                            && Stream.of(first, second)
                                    .flatMap(node -> node.getBean(QueueHealth.class).findings().stream())
                                    .noneMatch(it -> it.kind().isOutage()));
            assertThat(browser.region("Throughput").locator(".legend.sent")).hasText("Sent300");
            assertThat(browser.region("Throughput").locator(".legend.acked")).hasText("Acknowledged300");
            assertThat(browser.region("Messages")).containsText("This queue is empty");

            first.stop();
            assertThat(subtitle).containsText("Listeners on 1 live node");
            assertThat(browser.region("Settings in force")).containsText("concurrency5");
        }
    }

    private static ConfigurableApplicationContext start(TcpProxy network, int concurrency) {
        return new SpringApplicationBuilder(Worker.class)
                .web(WebApplicationType.NONE)
                .run(
                        "--spring.datasource.url=" + network.inFrontOf(DATABASE).url(),
                        "--spring.datasource.username=" + DATABASE.username(),
                        "--spring.datasource.password=" + DATABASE.password(),
                        "--spring.application.name=sorter",
                        "--txqueue.web.dashboard=false",
                        "--txqueue.web.api=false",
                        "--txqueue.queues.parcels.concurrency=" + concurrency);
    }
}
