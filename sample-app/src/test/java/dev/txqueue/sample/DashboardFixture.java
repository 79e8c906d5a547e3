package dev.txqueue.sample;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.txqueue.Outbox;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueReceiver;
import dev.txqueue.databases.TcpProxy;
import dev.txqueue.databases.TestDatabase;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

/** One shop and one browser for the dashboard's tests. Each test has queues of its own. */
@SpringBootTest(
        webEnvironment = WebEnvironment.RANDOM_PORT,
        properties = {
            "shop.demo=false",
            "txqueue.queues.payments.retry.max-attempts=1",
            "txqueue.queues.quotes.history-retention=1d",
            "txqueue.queues.shipments.history-retention=1d",
            "txqueue.queues.tenants.group-rate-limit=1/h",
            "txqueue.queues.customs.retry.max-attempts=5",
            "txqueue.queues.customs.retry.initial-delay=1h",
            "txqueue.queues.metered.rate-limit=2/s",
            "txqueue.defaults.retry.max-attempts=1"
        })
@Import({
    DashboardTest.Marked.class,
    DashboardReplayTest.Quotes.class,
    DashboardGroupsTest.Tenants.class,
    DashboardWorkflowTest.Shipping.class
})
@ResourceLock("dashboard")
abstract class DashboardFixture {

    static final TestDatabase DATABASE = TestDatabase.create();

    static final int DATABASE_PORT =
            URI.create(DATABASE.url().substring("jdbc:".length())).getPort();

    /** Between the shop and its database. */
    static final TcpProxy NETWORK = TcpProxy.to(DATABASE_PORT);

    @RegisterExtension
    static final Chromium browser = new Chromium();

    final JdbcClient jdbc = DATABASE.jdbc();

    @LocalServerPort
    int port;

    @Autowired
    QueueAdmin admin;

    @Autowired
    Outbox outbox;

    @Autowired
    QueueReceiver receiver;

    @DynamicPropertySource
    static void database(DynamicPropertyRegistry settings) {
        settings.add("spring.datasource.url", NETWORK.inFrontOf(DATABASE)::url);
        settings.add("spring.datasource.username", DATABASE::username);
        settings.add("spring.datasource.password", DATABASE::password);
    }

    Page open(String address) {
        return browser.open(url(address));
    }

    void go(Page page, String address) {
        page.navigate(url(address));
        page.reload();
    }

    String url(String address) {
        return "http://127.0.0.1:" + port + "/txqueue/#/" + address;
    }

    /** Makes a dead letter of each error, in a queue that has nothing waiting. */
    List<Long> kill(String queue, String... errors) {
        List<Long> ids = new ArrayList<>();
        for (String error : errors) {
            ids.add(outbox.send(queue, "job").id());
            receiver.receive(queue, 1, Duration.ofHours(1)).get(0).nack(error);
        }
        return ids;
    }

    static Locator row(Page page, long id) {
        return page.locator("tr[data-key='" + id + "']");
    }

    static Locator toast(Page page) {
        return page.locator("#toast");
    }
}
