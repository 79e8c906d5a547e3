package dev.txqueue.docs;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.inOrder;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.timeout;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import dev.txqueue.CancelResult;
import dev.txqueue.Outbox;
import dev.txqueue.QueueAdmin;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.docs.Payloads.Document;
import dev.txqueue.docs.Payloads.Email;
import dev.txqueue.docs.Payloads.Export;
import dev.txqueue.docs.Payloads.Quote;
import dev.txqueue.docs.Services.Mailer;
import dev.txqueue.docs.Services.Office;
import dev.txqueue.docs.Services.SearchIndex;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.mockito.InOrder;
import org.mockito.verification.VerificationWithTimeout;
import org.slf4j.MDC;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

/** Runs the manual's examples together in one application, with its encrypting codec and its interceptors. */
@TestPropertySource(properties = "spring.flyway.enabled=false")
@SpringBootTest(classes = ExamplesTest.Application.class, webEnvironment = WebEnvironment.NONE)
@DirtiesContext
class ExamplesTest {

    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final VerificationWithTimeout SOON = timeout(PATIENCE.toMillis());
    private static final TestDatabase DATABASE = TestDatabase.create();

    @EnableAutoConfiguration
    @Import({
        SendingExamples.class,
        ListenerExamples.class,
        InterceptorExamples.class,
        EncryptionExample.class,
        ReceiverExample.class
    })
    static class Application {}

    @MockitoBean
    Mailer mailer;

    @MockitoBean
    SearchIndex search;

    @MockitoBean
    Office office;

    @Autowired
    SendingExamples examples;

    @Autowired
    Outbox outbox;

    @Autowired
    QueueAdmin admin;

    @DynamicPropertySource
    static void settings(DynamicPropertyRegistry settings) {
        DATABASE.jdbc()
                .sql("CREATE TABLE customers (email text); CREATE TABLE invoices (order_id bigint)")
                .update();
        settings.add("spring.datasource.url", DATABASE::url);
        settings.add("spring.datasource.username", DATABASE::username);
        settings.add("spring.datasource.password", DATABASE::password);
        settings.add("payload-key", () -> AesGcmCodecTest.key("a"));
    }

    @Test
    void registeringSendsAWelcome() {
        examples.register("new@example.com");

        verify(mailer, SOON).send(new Email("new@example.com", "Welcome"));
    }

    @Test
    void theInterceptorCarriesTheTenant() {
        Email email = new Email("tenant@example.com", "Hello");
        MDC.put("tenant", "acme");
        long id = outbox.send("tenant-emails", email).id();
        MDC.remove("tenant");

        verify(mailer, SOON).send(email, "acme", id);
    }

    @Test
    void everySubscriberGetsAnOrdersEventsInOrder() {
        examples.ordered(17);

        verify(office, SOON).ship(17);
        InOrder order = inOrder(office);
        order.verify(office).pack(17);
        order.verify(office).ship(17);
        verify(mailer, SOON).send(new Email("accounts@example.com", "Invoice 17"));
    }

    @Test
    void aSecondReceiptIsADuplicate() {
        Email receipt = new Email("buyer@example.com", "Receipt");

        assertThat(examples.deduplicated(17, receipt)).isFalse();
        assertThat(examples.deduplicated(17, receipt)).isTrue();
        verify(mailer, SOON).send(receipt);
    }

    @Test
    void aReminderCanBeCancelledOnce() {
        examples.remindLater(17);

        assertThat(examples.cancelReminder(17)).isEqualTo(CancelResult.CANCELLED);
        assertThat(examples.cancelReminder(17)).isEqualTo(CancelResult.NOT_FOUND);
    }

    @Test
    void aRequestIsAnswered() {
        assertThat(examples.request()).succeedsWithin(PATIENCE).isEqualTo(new Quote(2400));
    }

    @Test
    void aRefusedNewsletterIsReportedAndStaysEncrypted() {
        when(mailer.post(any())).thenReturn(400);

        long id = outbox.send("newsletters", new Email("nobody@example.com", "News"))
                .id();

        verify(office, SOON).alert("Could not send 'News': REJECTED");
        assertThat(admin.find(id).orElseThrow().payload()).isNotEmpty().doesNotContain("example.com");
    }

    @Test
    void anAsynchronousFailureIsRetried() {
        Email email = new Email("later@example.com", "Hello");
        when(mailer.sendAsync(email))
                .thenReturn(CompletableFuture.failedFuture(new IllegalStateException("Busy")))
                .thenReturn(CompletableFuture.completedFuture(null));

        outbox.send("async-emails", email);

        verify(mailer, SOON.times(2)).sendAsync(email);
    }

    @Test
    void onlyTheFailedDocumentOfABatchRunsAgain() {
        Document good = new Document(1, "good");
        Document flaky = new Document(2, "flaky");
        doThrow(new IllegalStateException("Busy")).doNothing().when(search).add(flaky);

        examples.inBulk(List.of(good, flaky));

        verify(search, SOON.times(2)).add(flaky);
        verify(search).add(good);
    }

    @Test
    void anExportResumesFromItsCheckpoint() {
        doThrow(new IllegalStateException("Busy")).doNothing().when(office).exportPage(1);

        examples.grouped("acme", List.of(new Export(3)));

        verify(office, SOON).exportPage(2);
        verify(office).exportPage(0);
        verify(office, never()).exportPage(3);
    }

    @Test
    void aReceiverSettlesByHand(@Autowired ReceiverExample receiver) {
        Email digest = new Email("reader@example.com", "Digest");
        long id = outbox.send("digests", digest).id();

        receiver.sendDigests();

        verify(mailer).send(digest);
        await().until(() -> admin.find(id).isEmpty());
    }

    @Test
    void theSqlExamplesReachTheListeners() throws IOException {
        JdbcTemplate jdbc = new JdbcTemplate(DATABASE.dataSource());
        jdbc.execute("CREATE TABLE orders (id bigint)");
        Pattern.compile("(?s)```sql(.*?)```")
                .matcher(Files.readString(Path.of("../docs/sending-from-sql.md")))
                .results()
                .forEach(block -> jdbc.execute(block.group(1)));

        jdbc.execute("INSERT INTO orders VALUES (42)");

        verify(mailer, SOON).send(new Email("someone@example.com", "Hello"));
        verify(office, SOON).pack(42);
    }
}
