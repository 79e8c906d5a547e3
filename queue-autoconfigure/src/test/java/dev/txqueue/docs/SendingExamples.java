package dev.txqueue.docs;

import dev.txqueue.CancelResult;
import dev.txqueue.Destination;
import dev.txqueue.Outbox;
import dev.txqueue.Priority;
import dev.txqueue.QueueAdmin;
import dev.txqueue.SendResult;
import dev.txqueue.docs.Payloads.Document;
import dev.txqueue.docs.Payloads.Email;
import dev.txqueue.docs.Payloads.Export;
import dev.txqueue.docs.Payloads.OrderPaid;
import dev.txqueue.docs.Payloads.OrderPlaced;
import dev.txqueue.docs.Payloads.Query;
import dev.txqueue.docs.Payloads.Quote;
import dev.txqueue.docs.Payloads.Remind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;

class SendingExamples {

    private final Outbox outbox;
    private final QueueAdmin admin;
    private final JdbcClient jdbc;

    SendingExamples(Outbox outbox, QueueAdmin admin, JdbcClient jdbc) {
        this.outbox = outbox;
        this.admin = admin;
        this.jdbc = jdbc;
    }

    @Transactional
    public void register(String address) {
        jdbc.sql("INSERT INTO customers (email) VALUES (?)").param(address).update();
        outbox.send("emails", new Email(address, "Welcome"));
    }

    void withOptions(Email first, Email second) {
        Destination acme = outbox.queue("emails").header("tenant", "acme").ttl(Duration.ofHours(1));
        acme.send(first);
        acme.priority(Priority.HIGH).send(second);
    }

    List<SendResult> inBulk(List<Document> documents) {
        List<SendResult> results = outbox.queue("index").sendAll(documents);
        return results;
    }

    void publish(long orderId) {
        outbox.publish("orders", new OrderPlaced(orderId));
    }

    boolean deduplicated(long orderId, Email receipt) {
        SendResult result =
                outbox.queue("emails").dedupKey("receipt-" + orderId).send(receipt);
        boolean sentBefore = result.duplicate();
        return sentBefore;
    }

    CompletableFuture<Quote> request() {
        CompletableFuture<Quote> quote =
                outbox.queue("pricing").request(new Query("teapot"), Quote.class, Duration.ofSeconds(30));
        return quote;
    }

    void prioritized(Email newsletter, Email passwordReset) {
        outbox.queue("emails").priority(Priority.LOW).send(newsletter);
        outbox.queue("emails").priority(Priority.HIGH).send(passwordReset);
    }

    void ordered(long orderId) {
        Destination events = outbox.topic("orders").orderingKey("order-" + orderId);
        events.send(new OrderPlaced(orderId));
        events.send(new OrderPaid(orderId));
    }

    void grouped(String tenant, List<Export> exports) {
        outbox.queue("exports").group(tenant).sendAll(exports);
    }

    void later(Email tips, Email invitation, Instant launch) {
        outbox.queue("emails").delay(Duration.ofMinutes(5)).send(tips);
        outbox.queue("emails").at(launch).send(invitation);
    }

    void expiring(Email loginCode) {
        outbox.queue("emails").ttl(Duration.ofMinutes(10)).send(loginCode);
    }

    void remindLater(long orderId) {
        outbox.queue("reminders")
                .delay(Duration.ofDays(3))
                .dedupKey("unpaid-" + orderId)
                .send(new Remind(orderId));
    }

    CancelResult cancelReminder(long orderId) {
        CancelResult result = outbox.cancel("reminders", "unpaid-" + orderId);
        return result;
    }

    void pause() {
        admin.pause("emails"); // until resumed
        admin.pause("exports", Duration.ofMinutes(15)); // resumes by itself
        admin.resume("emails");
    }
}
