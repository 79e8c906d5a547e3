package dev.txqueue.internal.event;

import dev.txqueue.Outbox;
import dev.txqueue.PublishTo;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.util.StringValueResolver;

/** Publishes the application events that have {@link PublishTo}. */
public final class PublishToListener implements ApplicationListener<ApplicationEvent>, Ordered {

    private final Supplier<Outbox> outbox;
    private final StringValueResolver values;
    private final StandardEvaluationContext expressions = new StandardEvaluationContext();
    private final Map<Class<?>, Optional<EventRoute>> routes = new ConcurrentHashMap<>();
    private final @Nullable PublishToListener ofAncestor;

    /** What a child context has published, and is about to pass up. Weak, since another listener may throw first. */
    private final ThreadLocal<List<WeakReference<Object>>> publishedBelow = ThreadLocal.withInitial(ArrayList::new);

    /** @param outbox asked only for the first such event, since others are published before it can exist */
    public PublishToListener(ConfigurableApplicationContext context, Supplier<Outbox> outbox) {
        this.outbox = outbox;
        this.values = new EmbeddedValueResolver(context.getBeanFactory());
        expressions.setBeanResolver(new BeanFactoryResolver(context));
        ApplicationContext parent = context.getParent();
        this.ofAncestor = parent == null
                ? null
                : parent.getBeanProvider(PublishToListener.class).getIfAvailable();
    }

    @Override
    public void onApplicationEvent(ApplicationEvent published) {
        Object event = published instanceof PayloadApplicationEvent<?> wrapper ? wrapper.getPayload() : published;
        routes.computeIfAbsent(event.getClass(), this::routeOf).ifPresent(route -> {
            if (!wasPublishedBelow(event)) {
                route.destinationOf(event, outbox.get(), expressions).send(event);
            }
            if (ofAncestor != null) {
                ofAncestor.publishedBelow.get().add(new WeakReference<>(event));
            }
        });
    }

    /** Another thread would be outside the publisher's transaction. */
    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    /** An event is sent ahead of those that its other listeners publish. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    private boolean wasPublishedBelow(Object event) {
        List<WeakReference<Object>> events = publishedBelow.get();
        events.removeIf(each -> each.refersTo(null));
        return events.removeIf(each -> each.refersTo(event));
    }

    private Optional<EventRoute> routeOf(Class<?> type) {
        return Optional.ofNullable(AnnotatedElementUtils.findMergedAnnotation(type, PublishTo.class))
                .map(annotation -> new EventRoute(type, annotation, values));
    }
}
