package dev.txqueue.benchmarks.contender;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class OrderTest {

    @Test
    void everyPayloadIs200Bytes() {
        for (int index : new int[] {0, 8_999, 10_200_000}) {
            assertThat(JsonMapper.shared().writeValueAsBytes(Order.of(index))).hasSize(200);
        }
    }
}
