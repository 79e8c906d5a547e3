package dev.txqueue.docs;

import dev.txqueue.docs.Payloads.Document;
import dev.txqueue.docs.Payloads.Email;
import java.util.concurrent.CompletionStage;

/** What the manual's examples call. */
final class Services {

    private Services() {}

    interface Mailer {
        void send(Email email);

        void send(Email email, String tenant, long idempotencyKey);

        CompletionStage<Void> sendAsync(Email email);

        int post(Email email);
    }

    interface SearchIndex {
        void add(Document document);
    }

    interface Office {
        void pack(long orderId);

        void ship(long orderId);

        void alert(String text);

        void exportPage(int page);

        void closeTheDay();
    }
}
