package dev.txqueue.benchmarks.workload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.benchmarks.contender.Library;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Result;
import dev.txqueue.benchmarks.result.Round;
import dev.txqueue.benchmarks.result.Score;
import dev.txqueue.benchmarks.workload.Target.Verdict;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TargetTest {

    private final Target fiveTimes =
            Target.atLeast(5, Target.median("txqueue", Metric.RATE), Target.highestPeer(Metric.RATE), "5 times");

    @Test
    void comparesMediansWithTheBestPeerAndNotWithBareJdbc() {
        Result result = result(
                score(Library.TXQUEUE, 1, 5_000, 9_000),
                score(Library.JOBRUNR, 200, 300, 8_000),
                score(Library.DB_SCHEDULER, 900, 1_000, 1_100),
                score(Library.JDBC, 7_000));

        assertThat(fiveTimes.judge(result)).contains(new Verdict("5,000 against 1,000 (db-scheduler): 5 times", true));
    }

    @Test
    void aNearMissDoesNotHold() {
        Result result = result(score(Library.TXQUEUE, 4_999), score(Library.DB_SCHEDULER, 1_000));

        assertThat(fiveTimes.judge(result).map(Verdict::held)).contains(false);
    }

    @Test
    void comparesZeroWithZero() {
        Result result = result(score(Library.TXQUEUE, 0), score(Library.DB_SCHEDULER, 0));

        assertThat(fiveTimes.judge(result).map(Verdict::measured)).contains("0 against 0 (db-scheduler): n/a times");
    }

    @Test
    void givesNoVerdictWithoutAPeer() {
        assertThat(fiveTimes.judge(result(score(Library.TXQUEUE, 5_000)))).isEmpty();
    }

    private static Result result(Score... scores) {
        return new Result("drain", "Drain", "", true, List.of(scores));
    }

    private static Score score(Library library, double... rates) {
        List<Round> rounds = Arrays.stream(rates)
                .mapToObj(rate -> new Round(Duration.ofSeconds(1), Map.of(Metric.RATE, rate), List.of()))
                .toList();
        return new Score(library.id(), library.label(), library, rounds);
    }
}
