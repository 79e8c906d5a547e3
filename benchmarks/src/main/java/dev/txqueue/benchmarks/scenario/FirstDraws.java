package dev.txqueue.benchmarks.scenario;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Round;
import dev.txqueue.benchmarks.result.Statistics;
import dev.txqueue.databases.InstalledProgram;
import dev.txqueue.databases.Ports;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Goes to each page of an open dashboard in Chromium, and times it from the change of address until it is painted. The
 * dashboard's files are loaded before, since they would cost every installation the same.
 */
public final class FirstDraws implements Scenario {

    private static final Map<Metric, String> PAGES = new EnumMap<>(Map.of(
            Metric.OVERVIEW_PAGE, "",
            Metric.QUEUE_PAGE, "queue?name=" + Installation.QUEUE,
            Metric.MESSAGES_PAGE, "messages",
            Metric.WORKFLOW_PAGE, "message?id=1",
            Metric.DEAD_LETTERS_PAGE, "dead-letters",
            Metric.HISTORY_PAGE, "history",
            Metric.SCHEDULES_PAGE, "schedules",
            Metric.SEARCH_PAGE, "search?for=1"));

    /** A page is out of reach until it is drawn. An address that names no page also stops the last one's requests. */
    private static final String DRAW = """
            async address => {
              const main = document.querySelector('main');
              const visit = hash => new Promise((resolve, reject) => {
                const watch = new MutationObserver(() => {
                  if (main.inert) return;
                  watch.disconnect();
                  requestAnimationFrame(() => setTimeout(resolve));
                });
                watch.observe(main, { attributeFilter: ['inert'] });
                setTimeout(reject, 60000, `${hash} was not drawn`);
                location.hash = hash;
              });
              await visit('#/nowhere');
              const start = performance.now();
              await visit(`#/${address}`);
              const took = performance.now() - start;
              if (!main.querySelector('tbody tr, .groups li, .timeline li')) throw new Error(`${address} shows nothing`);
              return took.toFixed(1);
            }""";

    private final Installation installation;
    private @Nullable Database kept;

    public FirstDraws(Installation installation) {
        this.installation = installation;
    }

    public static List<Metric> metrics() {
        return List.copyOf(PAGES.keySet());
    }

    @Override
    public Round run(Stage stage, Duration length) throws InterruptedException {
        Database database = kept == null ? stage.createDatabase() : kept;
        if (kept == null) {
            kept = database;
            installation.gather(stage, database);
            database.checkpoint();
        }
        int port = Ports.reserve();
        Map<String, String> settings = new HashMap<>(stage.entrant().properties());
        settings.putAll(Map.of(
                "spring.main.web-application-type", "servlet",
                "server.address", "127.0.0.1",
                "server.port", Integer.toString(port),
                "txqueue.web.dashboard", "true",
                "txqueue.web.access.loopback", "view,payloads,act"));
        stage.first()
                .open(new Setup(stage.entrant().library(), stage.entrant().listener(), settings, database.address()));
        stage.first().startWorkers();
        stage.awaitFullPools();
        try (Playwright playwright = Playwright.create(
                        new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
                Browser browser = playwright
                        .chromium()
                        .launch(new BrowserType.LaunchOptions()
                                .setExecutablePath(InstalledProgram.require("chromium"))
                                .setArgs(List.of(
                                        "--disable-background-networking",
                                        "--disable-component-update",
                                        "--disable-gpu")))) {
            Page page = browser.newPage();
            page.navigate("http://127.0.0.1:" + port + "/txqueue/");
            page.locator(".queues").waitFor();
            return draw(page, length);
        } finally {
            stage.closeAll();
        }
    }

    /** The median of each page's draws, in as many passes as fit. */
    private static Round draw(Page page, Duration length) {
        Map<Metric, List<Double>> draws = new EnumMap<>(Metric.class);
        long start = System.nanoTime();
        do {
            PAGES.forEach((metric, address) -> draws.computeIfAbsent(metric, it -> new ArrayList<>())
                    .add(Double.valueOf(String.valueOf(page.evaluate(DRAW, address)))));
        } while (System.nanoTime() - start < length.toNanos());
        Map<Metric, Double> medians = new EnumMap<>(Metric.class);
        draws.forEach((metric, times) -> medians.put(
                metric,
                Statistics.median(times.stream().mapToDouble(time -> time).toArray())));
        return new Round(Duration.ofNanos(System.nanoTime() - start), medians, List.of());
    }

    @Override
    public void finish() {
        if (kept != null) {
            kept.drop();
            kept = null;
        }
    }
}
