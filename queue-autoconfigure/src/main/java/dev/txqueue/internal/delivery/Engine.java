package dev.txqueue.internal.delivery;

import dev.txqueue.internal.Store;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.observation.QueueMeters;
import dev.txqueue.internal.payload.Codecs;
import org.jspecify.annotations.Nullable;

/** What every delivery on this node shares. */
public record Engine(Store store, Codecs codecs, HandlerInvoker invoker, QueueMeters meters) {

    /** Null if this node lacks a listener for the message's type, or the codec that wrote it. */
    @Nullable
    public Handler handlerFor(Endpoint endpoint, StoredMessage message) {
        return codecs.canRead(message.payload().codec()) ? endpoint.router().route(message.type()) : null;
    }
}
