package dev.txqueue.internal.delivery;

import dev.txqueue.internal.handler.Handler;
import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.internal.store.Subscriptions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A queue that this node serves, with its handlers. */
public record Endpoint(String queue, QueuePolicy policy, List<Handler> handlers, Router router) {

    /** Chooses among the handlers. */
    @FunctionalInterface
    public interface Router {

        /** The handler for a type name, or null if this node has none. */
        @Nullable
        Handler route(@Nullable String type);
    }

    /** A bean that has endpoints for the workers. It is asked each time they start. */
    @FunctionalInterface
    public interface Source {

        List<Endpoint> endpoints();

        /** The topics that feed those endpoints. */
        default List<Subscriptions.Declared> subscriptions() {
            return List.of();
        }
    }
}
