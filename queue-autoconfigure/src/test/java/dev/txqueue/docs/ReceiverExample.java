package dev.txqueue.docs;

import dev.txqueue.Lease;
import dev.txqueue.QueueReceiver;
import dev.txqueue.docs.Payloads.Email;
import dev.txqueue.docs.Services.Mailer;
import java.time.Duration;

record ReceiverExample(QueueReceiver receiver, Mailer mailer) {

    void sendDigests() {
        for (Lease lease : receiver.receive("digests", 10, Duration.ofMinutes(1))) {
            try {
                mailer.send(lease.payload(Email.class));
                lease.ack();
            } catch (RuntimeException e) {
                lease.nack(e.toString());
            }
        }
    }
}
