package dev.txqueue.internal.listener;

import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.delivery.Endpoint;
import dev.txqueue.internal.handler.Handler;
import dev.txqueue.internal.message.Tick;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Chooses among the listeners of one queue by type name. */
final class TypeRouter implements Endpoint.Router {

    private record Route(MethodHandler handler, Class<?> type, boolean exact) {}

    private final String queue;
    private final Map<String, Route> routes = new HashMap<>();
    private final @Nullable MethodHandler forUnknownNames;
    private final @Nullable MethodHandler forNoName;

    TypeRouter(String queue, List<MethodHandler> handlers) {
        this.queue = queue;
        List<MethodHandler> catchAll = new ArrayList<>();
        List<MethodHandler> nameless = new ArrayList<>();
        for (MethodHandler handler : handlers) {
            PayloadReader payloads = handler.payloads();
            if (handler.declaration().isScheduled()) {
                add(Tick.TYPE, new Route(handler, Tick.class, true));
            } else if (payloads == null || payloads.takesAnything()) {
                catchAll.add(handler);
            } else if (payloads.classesByName().isEmpty()) {
                nameless.add(handler);
            } else {
                payloads.classesByName()
                        .forEach((name, type) -> add(name, new Route(handler, type, payloads.declares(type))));
            }
        }
        forUnknownNames = atMostOne(catchAll, "whatever no other listener takes");
        MethodHandler ofLists = atMostOne(nameless, "the messages that have no type name");
        forNoName = handlers.size() == 1 ? handlers.get(0) : ofLists != null ? ofLists : forUnknownNames;
    }

    @Override
    public @Nullable Handler route(@Nullable String type) {
        if (type == null) {
            return forNoName;
        }
        Route route = routes.get(type);
        return route != null ? route.handler() : forUnknownNames;
    }

    static TxQueueSetupException clash(String queue, String name, Class<?> one, Class<?> other) {
        return new TxQueueSetupException(
                "On the queue '%s', both %s and %s claim the type name '%s'."
                        .formatted(queue, one.getName(), other.getName(), name),
                "Give one of them another name with @MessageType.");
    }

    /** A listener of the class itself wins over one of its supertype. */
    private void add(String name, Route route) {
        routes.merge(name, route, (known, next) -> {
            if (known.type() != next.type()) {
                throw clash(queue, name, known.type(), next.type());
            }
            if (known.exact() == next.exact()) {
                throw rivals(known.handler(), next.handler(), "the type '" + name + "'");
            }
            return known.exact() ? known : next;
        });
    }

    private @Nullable MethodHandler atMostOne(List<MethodHandler> handlers, String what) {
        if (handlers.size() > 1) {
            throw rivals(handlers.get(0), handlers.get(1), what);
        }
        return handlers.isEmpty() ? null : handlers.get(0);
    }

    private TxQueueSetupException rivals(MethodHandler one, MethodHandler other, String what) {
        return new TxQueueSetupException(
                "On the queue '%s', both %s and %s take %s."
                        .formatted(queue, one.declaration(), other.declaration(), what),
                "Give each a queue of its own. For both to get every message, subscribe those queues to one topic.");
    }
}
