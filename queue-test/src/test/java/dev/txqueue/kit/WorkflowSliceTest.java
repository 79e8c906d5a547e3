package dev.txqueue.kit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.test.RecordingOutbox;
import org.junit.jupiter.api.Test;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;

/** On H2, in the test's transaction. */
@DataJpaTest(showSql = false)
class WorkflowSliceTest extends WorkflowContract {

    @Test
    void aRecordingOutboxSignalsOnlyWhatWasSent() {
        RecordingOutbox recording = new RecordingOutbox();
        assertThat(recording.signal("review", "k", "approved", new Approval("early")))
                .isFalse();
        recording.queue("review").dedupKey("k").send("x");

        assertThat(recording.signal("review", "k", "approved", new Approval("Ada")))
                .isTrue();
        assertThat(recording.signals())
                .extracting(it -> it.name() + " " + it.payload(Approval.class).by())
                .containsExactly("approved Ada");
    }
}
