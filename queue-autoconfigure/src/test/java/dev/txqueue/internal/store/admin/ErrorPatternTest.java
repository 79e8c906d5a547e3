package dev.txqueue.internal.store.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.DeadLetter;
import java.util.List;
import org.junit.jupiter.api.Test;

class ErrorPatternTest {

    @Test
    void masksOnlyTheNumbersThatDiffer() {
        assertThat(common(List.of("550 5.1.1 No user 17, $1", "550 5.1.1 No user 17, $1", "550 5.1.1 No user 8, $1")))
                .isEqualTo("550 5.1.1 No user #, $1");
    }

    @Test
    void anErrorsOwnHashSignMayStandWhereAnotherHasANumber() {
        assertThat(common(List.of("Row # of #12 gave 503", "Row 4 of #12 gave 503")))
                .isEqualTo("Row # of #12 gave 503");
    }

    private static String common(List<String> headlines) {
        return new ErrorPattern(DeadLetter.Reason.REJECTED, "").show(headlines).text();
    }
}
