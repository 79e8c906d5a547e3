package dev.txqueue.internal.worker;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class SpareConnectionTest {

    private final SpareConnection spare = new SpareConnection();

    @Test
    void whenThePollersOwnWorkFailsItStillWaitsForTheOther() {
        AtomicBoolean failed = new AtomicBoolean();

        var both = spare.tryBoth(() -> await().until(failed::get, it -> it), () -> {
                    failed.set(true);
                    throw new IllegalStateException("no lease");
                })
                .orElseThrow();

        assertThat(both.aside()).isCompletedWithValue(true);
        assertThat(both.own()).isCompletedExceptionally();
    }

    @Test
    void itIsLentOnlyBetweenSweeps() {
        spare.keepFor(() -> {
            assertThat(spare.tryBoth(() -> 1, () -> {})).isEmpty();
            return 0;
        });

        assertThat(spare.tryBoth(() -> 1, () -> {})).isPresent();
    }
}
