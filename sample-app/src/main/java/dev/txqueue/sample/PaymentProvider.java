package dev.txqueue.sample;

import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Stands in for a remote payment service. The card decides how it behaves. */
@Component
class PaymentProvider {

    enum Card {
        GOOD,
        /** The first call for each payment times out. */
        FLAKY,
        DECLINED
    }

    private static final Logger log = LoggerFactory.getLogger(PaymentProvider.class);

    private final Set<String> timedOut = ConcurrentHashMap.newKeySet();
    private final Set<String> charged = ConcurrentHashMap.newKeySet();

    /** Returns whether the payment is made. However often it is called, one key is charged once. */
    boolean charge(String idempotencyKey, long cents, Card card) throws IOException {
        if (card == Card.FLAKY && timedOut.add(idempotencyKey)) {
            throw new IOException("The payment provider timed out");
        }
        if (card != Card.DECLINED && charged.add(idempotencyKey)) {
            log.info("Charged {} cents for {}", cents, idempotencyKey);
        }
        return charged.contains(idempotencyKey);
    }
}
