package dev.txqueue.sample;

import dev.txqueue.QueueListener;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Plain listeners. The log stands in for a mail server. */
@Component
class Mail {

    record SendReceipt(long orderId) {}

    record RemindToPay(long orderId) {}

    private static final Logger log = LoggerFactory.getLogger(Mail.class);

    @QueueListener("receipts")
    void sendReceipt(SendReceipt job) {
        log.info("Mailed the receipt for order {}", job.orderId());
    }

    @QueueListener("reminders")
    void remind(RemindToPay job) {
        log.info("Mailed a reminder that order {} is unpaid", job.orderId());
    }
}
