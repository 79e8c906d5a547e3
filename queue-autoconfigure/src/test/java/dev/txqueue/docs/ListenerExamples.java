package dev.txqueue.docs;

import dev.txqueue.BatchFailureException;
import dev.txqueue.DeadLetter;
import dev.txqueue.DeadLetterException;
import dev.txqueue.DeadLetterListener;
import dev.txqueue.Delivery;
import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import dev.txqueue.RetryLaterException;
import dev.txqueue.docs.Payloads.Document;
import dev.txqueue.docs.Payloads.Email;
import dev.txqueue.docs.Payloads.Export;
import dev.txqueue.docs.Payloads.OrderEvent;
import dev.txqueue.docs.Payloads.OrderPaid;
import dev.txqueue.docs.Payloads.OrderPlaced;
import dev.txqueue.docs.Payloads.Query;
import dev.txqueue.docs.Payloads.Quote;
import dev.txqueue.docs.Services.Mailer;
import dev.txqueue.docs.Services.Office;
import dev.txqueue.docs.Services.SearchIndex;
import jakarta.validation.Valid;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.transaction.annotation.Transactional;

class ListenerExamples {

    private final Mailer mailer;
    private final SearchIndex search;
    private final Office office;
    private final JdbcClient jdbc;
    private final Outbox outbox;

    ListenerExamples(Mailer mailer, SearchIndex search, Office office, JdbcClient jdbc, Outbox outbox) {
        this.mailer = mailer;
        this.search = search;
        this.office = office;
        this.jdbc = jdbc;
        this.outbox = outbox;
    }

    @QueueListener("emails")
    void send(Email email) {
        mailer.send(email);
    }

    @QueueListener("${mail.queue:tenant-emails}")
    void sendForTenant(@Valid Email email, Delivery delivery, @Header("tenant") String tenant) {
        mailer.send(email, tenant, delivery.id());
    }

    @QueueListener(value = "billing", topic = "orders")
    @Transactional
    public void bill(OrderEvent event) {
        if (event instanceof OrderPaid paid) {
            jdbc.sql("INSERT INTO invoices (order_id) VALUES (?)")
                    .param(paid.orderId())
                    .update();
            outbox.send("emails", new Email("accounts@example.com", "Invoice " + paid.orderId()));
        }
    }

    @QueueListener(value = "warehouse", topic = "orders")
    void pack(OrderPlaced event) {
        office.pack(event.orderId());
    }

    @QueueListener(value = "warehouse", topic = "orders")
    void ship(OrderPaid event) {
        office.ship(event.orderId());
    }

    @QueueListener("newsletters")
    void post(Email email) {
        int status = mailer.post(email);
        if (status == 429) {
            throw new RetryLaterException(Duration.ofMinutes(1));
        }
        if (status >= 500) {
            throw new IllegalStateException("The mail service answered " + status);
        }
        if (status >= 400) {
            throw new DeadLetterException("The mail service refused it with " + status);
        }
    }

    @DeadLetterListener("newsletters")
    void gaveUp(Email email, DeadLetter letter) {
        office.alert("Could not send '" + email.subject() + "': " + letter.reason());
    }

    @QueueListener("async-emails")
    CompletionStage<Void> sendAsync(Email email) {
        return mailer.sendAsync(email);
    }

    @QueueListener(value = "index", batchSize = 500)
    void index(List<Document> documents) {
        Map<Integer, Exception> failures = new HashMap<>();
        for (int i = 0; i < documents.size(); i++) {
            try {
                search.add(documents.get(i));
            } catch (RuntimeException e) {
                failures.put(i, e);
            }
        }
        if (!failures.isEmpty()) {
            throw new BatchFailureException(failures);
        }
    }

    @QueueListener("exports")
    void export(Export job, Delivery delivery) {
        int first = delivery.lastCheckpoint(Integer.class).orElse(0);
        delivery.log("Starting at page " + first);
        for (int page = first; page < job.pages(); page++) {
            delivery.throwIfStopped();
            office.exportPage(page);
            delivery.checkpoint(page + 1);
            delivery.progress(page + 1, job.pages());
        }
    }

    @QueueListener("pricing")
    Quote price(Query query) {
        return new Quote(query.product().equals("teapot") ? 2400 : 900);
    }

    @QueueListener(value = "day-end", cron = "0 30 2 * * *", zone = "Europe/Berlin")
    void nightly() {
        office.closeTheDay();
    }
}
