package dev.txqueue.internal.relay;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Finding;
import dev.txqueue.internal.broker.OutgoingRecord;
import dev.txqueue.internal.broker.Publisher;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class RelayFindingTest {

    @Test
    void aRelayWithNothingToSendIsStalledOnlyUntilItHasReconnected() {
        AtomicBoolean up = new AtomicBoolean();
        RelaySettings settings = new RelaySettings("out", null, 1, () -> {
            if (!up.get()) {
                throw new IOException("refused");
            }
            return new Unused();
        });
        Relay relay = new Relay(settings, new RecordEncoder(null, 1));
        relay.start();
        try {
            Finding finding = await().until(relay::finding, Optional::isPresent).orElseThrow();
            assertThat(finding.queue()).isEqualTo("out");
            assertThat(finding.error()).contains("refused");
            assertThat(finding.kind().isOutage()).isFalse();

            up.set(true);
            await().until(relay::finding, Optional::isEmpty);
        } finally {
            relay.stop();
        }
    }

    private record Unused() implements Publisher {

        @Override
        public Map<Integer, Throwable> publish(List<OutgoingRecord> records) {
            throw new AssertionError("There is nothing to send");
        }

        @Override
        public void close() {}
    }
}
