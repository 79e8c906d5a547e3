package dev.txqueue.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txqueue.DeadLetterException;
import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Patience;
import dev.txqueue.conformance.fixture.Seen;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

@OnEveryDatabase(beans = MonoListenerTest.Listeners.class)
class MonoListenerTest {

    @Test
    void aMonoKeepsItsLeaseUntilItFails(Node node) {
        node.queue("later").send("a");
        node.seen().await("later", 1);
        assertThat(node.stats("later").running()).isOne();

        Listeners listeners = (Listeners) node.seen().on("later").get(0);
        listeners.outcome.completeExceptionally(new DeadLetterException("in the end"));

        assertThat(node.awaitLetter("later").lastError()).contains("in the end");
    }

    @Test
    void itsValueIsTheReplyWhateverTheMethodDeclares(Node node) {
        assertThat(node.queue("shout")
                        .request("a", String.class, Patience.PATIENCE)
                        .join())
                .isEqualTo("A");
    }

    @Test
    void aFluxStopsStartUp(Cluster cluster) {
        assertThatThrownBy(() -> cluster.start(Many.class)).hasMessageContaining("Many.on returns a Flux");
    }

    static class Listeners {

        private final CompletableFuture<Void> outcome = new CompletableFuture<>();
        private final Seen seen;

        Listeners(Seen seen) {
            this.seen = seen;
        }

        @QueueListener("later")
        Mono<Void> later(String payload) {
            return Mono.fromFuture(outcome).doOnSubscribe(subscription -> seen.add("later", this));
        }

        @QueueListener("shout")
        Object shout(String payload) {
            return Mono.just(payload).map(String::toUpperCase);
        }
    }

    static class Many {
        @QueueListener("q")
        Flux<String> on(String payload) {
            return Flux.just(payload);
        }
    }
}
