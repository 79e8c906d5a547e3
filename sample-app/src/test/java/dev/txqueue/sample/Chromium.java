package dev.txqueue.sample;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import dev.txqueue.databases.InstalledProgram;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The installed browser. A test fails if its page throws, breaks the content security policy or calls another host. */
final class Chromium implements BeforeAllCallback, AfterEachCallback, AutoCloseable {

    /** A node whose samples are slow may show the same counts for 90 seconds. */
    private static final double PATIENCE_MILLIS = 120_000;

    private final List<String> faults = new ArrayList<>();
    private Playwright playwright;
    private Browser browser;
    private Page page;

    @Override
    public void beforeAll(ExtensionContext context) {
        if (playwright != null) {
            return;
        }
        context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).put(this, this);
        Path program = InstalledProgram.require("chromium");
        playwright = Playwright.create(
                new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
        browser = playwright
                .chromium()
                .launch(new BrowserType.LaunchOptions()
                        .setExecutablePath(program)
                        .setArgs(List.of(
                                "--disable-background-networking",
                                "--disable-component-update",
                                "--disable-sync",
                                "--disable-quic",
                                "--disable-gpu")));
        PlaywrightAssertions.setDefaultAssertionTimeout(PATIENCE_MILLIS);
    }

    Page open(String url) {
        String origin = url.substring(0, url.indexOf('/', "http://".length()) + 1);
        page = browser.newPage();
        page.setDefaultTimeout(PATIENCE_MILLIS);
        page.onPageError(faults::add);
        page.onConsoleMessage(message -> {
            if (page.url().contains("/txqueue/")
                    && message.type().equals("error")
                    && !message.text().startsWith("Failed to load resource")) {
                faults.add(message.text());
            }
        });
        page.onRequest(request -> {
            if (page.url().contains("/txqueue/") && !request.url().startsWith(origin)) {
                faults.add("A request for " + request.url());
            }
        });
        page.navigate(url);
        return page;
    }

    Locator link(String name) {
        return page.getByRole(
                AriaRole.LINK, new Page.GetByRoleOptions().setName(name).setExact(true));
    }

    /** In the open dialog if there is one, and otherwise on the page. */
    Locator button(String name) {
        return page.locator("dialog[open], body:not(:has(dialog[open]))")
                .getByRole(
                        AriaRole.BUTTON,
                        new Locator.GetByRoleOptions().setName(name).setExact(true));
    }

    Locator region(String name) {
        return page.getByRole(
                AriaRole.REGION, new Page.GetByRoleOptions().setName(name).setExact(true));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (page != null) {
            page.close();
        }
        List<String> seen = List.copyOf(faults);
        faults.clear();
        assertThat(seen).isEmpty();
    }

    @Override
    public void close() {
        if (playwright != null) {
            playwright.close();
        }
    }
}
