package dev.txqueue.benchmarks.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StatisticsTest {

    @Test
    void medianIsTheMiddleValueOrTheMeanOfTheMiddleTwo() {
        assertThat(Statistics.median(900, 1, 5)).isEqualTo(5);
        assertThat(Statistics.median(900, 1, 5, 7)).isEqualTo(6);
        assertThatIllegalArgumentException().isThrownBy(Statistics::median);
    }

    @Test
    void percentileIsByNearestRank() {
        double[] values =
                IntStream.rangeClosed(1, 150).mapToDouble(i -> 151 - i).toArray();

        assertThat(Statistics.percentile(0, values)).isEqualTo(1);
        assertThat(Statistics.percentile(50, values)).isEqualTo(75);
        assertThat(Statistics.percentile(99, values)).isEqualTo(149);
        assertThat(Statistics.percentile(100, values)).isEqualTo(150);
    }

    @Test
    void aStallFallsIntoTheTenthInWhichItHappened() {
        Curve curve = new Curve();
        curve.add(9.5, 950);
        curve.add(12.5, 950);
        curve.add(13, 1_000);

        assertThat(curve.ratesByTenth().subList(0, 9))
                .allSatisfy(rate -> assertThat(rate).isCloseTo(100, within(1e-6)));
        assertThat(curve.ratesByTenth().get(9)).isCloseTo(25, within(1e-6));
    }
}
