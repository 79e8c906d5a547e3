package dev.txqueue.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.txqueue.databases.ChildProcess;
import dev.txqueue.databases.Ports;
import dev.txqueue.databases.PostgresServer;
import dev.txqueue.databases.Slow;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplicationAotProcessor;
import org.springframework.web.client.RestClient;

/** Processes the shop as Boot's {@code process-aot} goal does, and starts it from the generated code. */
@Slow
class AheadOfTimeTest {

    private static final String SHOP = ShopApplication.class.getName();

    @TempDir
    static Path build;

    private static String[] database;

    @BeforeAll
    static void process() throws IOException {
        database = PostgresServer.shared().createDatabase().properties();
        String sources = Files.createDirectory(build.resolve("sources")).toString();
        String classes = Files.createDirectory(build.resolve("classes")).toString();
        String processor = SpringApplicationAotProcessor.class.getName();
        try (ChildProcess processing = java("processing", processor, SHOP, sources, classes, classes, "dev", "shop")) {
            assertThat(processing.awaitExit()).as(processing::output).isZero();
        }
        List<String> javac = new ArrayList<>(List.of("-proc:none", "-parameters", "-cp", classPath(), "-d", classes));
        try (Stream<Path> files = Files.walk(Path.of(sources))) {
            files.filter(Files::isRegularFile).forEach(file -> javac.add(file.toString()));
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, javac.toArray(String[]::new)))
                .isZero();
    }

    @Test
    void theShopRunsFromGeneratedCode() {
        int port = Ports.reserve();
        try (ChildProcess shop =
                java("shop", "-Dspring.aot.enabled=true", SHOP, "--server.port=" + port, "--shop.report-step=0s")) {
            shop.awaitPort(port);
            await().atMost(Duration.ofMinutes(2))
                    .untilAsserted(() -> assertThat(shop.output())
                            .contains("Starting AOT-processed", "ROLLBACK", "RETRY: attempt 2", "DEAD LETTER: order 4")
                            .contains("receipt for order 1", "receipt for order 3", "is finished"));

            RestClient http = RestClient.create("http://127.0.0.1:" + port + "/txqueue");
            assertThat(http.get().uri("/").retrieve().body(String.class)).contains("<title>");
            assertThat(http.get().uri("/api/queues").retrieve().body(String.class))
                    .contains("payments");
        }
    }

    @Test
    void theHintsNameItsPayloadsAndTxQueuesFiles() {
        assertThat(build.resolve("classes/META-INF/native-image/dev/shop/reachability-metadata.json"))
                .content()
                .contains(OrderEvent.OrderPaid.class.getName(), "dev\\/txqueue\\/schema\\/**");
    }

    @Test
    void aSettingThatTheBuildHasFixedIsRefused() {
        try (ChildProcess shop = java(
                "sender", "-Dspring.aot.enabled=true", SHOP, "--server.port=0", "--txqueue.worker.enabled=false")) {
            assertThat(shop.awaitExit()).isNotZero();
            assertThat(shop.output()).contains("txqueue.worker.enabled is not what it was");
        }
    }

    private static ChildProcess java(String log, String... arguments) {
        List<String> command = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
        command.addAll(List.of(arguments));
        Stream.of(database).forEach(setting -> command.add("--" + setting));
        ProcessBuilder java = ChildProcess.java(command);
        java.environment().put("CLASSPATH", classPath());
        return new ChildProcess(java, build.resolve(log + ".log"));
    }

    /** The shop would scan the tests' classes too. */
    private static String classPath() {
        return Stream.concat(
                        Stream.of(build.resolve("classes").toString()),
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator)))
                .filter(entry -> !entry.endsWith("test-classes"))
                .collect(Collectors.joining(File.pathSeparator));
    }
}
