package dev.txqueue.worker;

import dev.txqueue.DeliveryInterceptor;
import dev.txqueue.observation.QueueMeters;
import dev.txqueue.payload.Codecs;
import dev.txqueue.store.Store;
import dev.txqueue.store.StoredMessage;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What every delivery on this node shares. */
public record Engine(Store store, Codecs codecs, Supplier<List<DeliveryInterceptor>> interceptors, QueueMeters meters) {

    /** Null if this node lacks a listener for the message's type, or the codec that wrote it. */
    @Nullable
    Handler handlerFor(Endpoint endpoint, StoredMessage message) {
        return codecs.canRead(message.payload().codec()) ? endpoint.router().route(message.type()) : null;
    }
}
