package dev.txqueue.internal.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.WorkflowRecord.Kind;
import dev.txqueue.WorkflowRecord.State;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.store.workflow.RecordEntry;
import java.util.List;
import org.junit.jupiter.api.Test;

class LargeResultsTest {

    private static final int MIB = 1 << 20;

    @Test
    void aPageEndsBeforeItGetsTooLargeWhateverCameBefore() {
        assertThat(Pages.lengths(List.of(0, 1, 3 * MIB, 3 * MIB, 8 * MIB, 1, 1)))
                .containsExactly(3, 1, 1, 2);
    }

    @Test
    void aLogLetsGoOfResultsThatItHasNoRoomFor() {
        RecordLog log = new RecordLog();
        Encoded result = new Encoded("json", new byte[MIB]);
        for (int i = 0; i < 1000; i++) {
            var head = new RecordEntry.Head("s", i + 1, Kind.STEP, "String", 1);
            log.add(new RecordEntry(i, 1, head, State.DONE, 1, 0, RecordEntry.CallRange.NONE, result, null, false, 0));
        }

        assertThat(log.bytes()).isLessThan(17 * MIB);
        assertThat(log.find("s", 1).result()).isSameAs(result);
        assertThat(log.find("s", 1000).leftOut()).isEqualTo(MIB);
    }
}
