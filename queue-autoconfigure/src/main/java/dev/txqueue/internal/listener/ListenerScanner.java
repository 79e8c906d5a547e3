package dev.txqueue.internal.listener;

import static java.util.Objects.requireNonNull;

import dev.txqueue.DeadLetterListener;
import dev.txqueue.QueueListener;
import dev.txqueue.TxQueueSetupException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.BeanCurrentlyInCreationException;
import org.springframework.beans.factory.BeanExpressionException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.core.DecoratingProxy;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Finds the annotated methods of all beans, without creating any. It also notes the class of each bean as that is
 * created, since a bean's declared type or its proxy may hide them.
 */
public final class ListenerScanner implements BeanPostProcessor {

    private static final Logger log = LoggerFactory.getLogger(ListenerScanner.class);

    private final ConfigurableListableBeanFactory beans;
    private final EmbeddedValueResolver values;
    private final Map<Class<?>, Set<Method>> methodsByType = new ConcurrentHashMap<>();
    private final Map<String, Class<?>> created = new ConcurrentHashMap<>();
    private final Map<List<String>, String> resolvedOnce = new ConcurrentHashMap<>();
    private volatile @Nullable List<ListenerMethod> all;

    public ListenerScanner(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        this.values = new EmbeddedValueResolver(beans);
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        return postProcessAfterInitialization(bean, name);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (!(bean instanceof AopInfrastructureBean)) {
            note(bean instanceof FactoryBean ? BeanFactory.FACTORY_BEAN_PREFIX + name : name, bean);
        }
        return bean;
    }

    /** The listeners that have a topic, as far as they show before the singletons exist. */
    List<ListenerMethod> subscribers() {
        return scan(false, name -> beans.getType(name, false), ListenerScanner::subscribes);
    }

    /** Every listener, once the singletons exist. From here on, a bean that has another cannot be created. */
    List<ListenerMethod> all() {
        for (String name : beans.getSingletonNames()) {
            Optional.ofNullable(beans.getSingleton(name)).ifPresent(bean -> postProcessAfterInitialization(bean, name));
        }
        List<ListenerMethod> found =
                scan(true, name -> AutoProxyUtils.determineTargetClass(beans, name), method -> true);
        all = found;
        created.values().forEach(type -> checkListens(type, found));
        return found;
    }

    private void note(String name, Object bean) {
        Class<?> type = ClassUtils.getUserClass(
                bean instanceof DecoratingProxy proxy
                        ? proxy.getDecoratedClass()
                        : AopProxyUtils.ultimateTargetClass(bean));
        List<ListenerMethod> found = all;
        if (found != null) {
            checkListens(type, found);
        } else if (!methodsOf(type).isEmpty()) {
            created.put(name, type);
        }
    }

    private void checkListens(Class<?> type, List<ListenerMethod> found) {
        for (Method method : methodsOf(type)) {
            if (found.stream().noneMatch(it -> it.beanType().isAssignableFrom(type) && it.isFor(method))) {
                throw new TxQueueSetupException(
                        "The listener %s cannot listen: its class did not show among the application's beans at start-up."
                                .formatted(ClassUtils.getQualifiedMethodName(method, type)),
                        "Make it a bean of its own, with that class as its @Bean method's return type or its FactoryBean's object type.");
            }
        }
    }

    private List<ListenerMethod> scan(
            boolean beansExist, Function<String, @Nullable Class<?>> declaredType, Predicate<Method> wanted) {
        Set<String> names = new LinkedHashSet<>(List.of(beans.getBeanNamesForType(Object.class, true, beansExist)));
        created.keySet().stream().filter(beans::containsLocalBean).forEach(names::add);
        List<ListenerMethod> found = new ArrayList<>();
        for (String name : names) {
            Class<?> type = created.containsKey(name) ? created.get(name) : declaredType.apply(name);
            // A scoped proxy's target shows the class, and the proxy takes the calls.
            if (type != null && !beans.containsBeanDefinition(ScopedProxyUtils.getTargetBeanName(name))) {
                String called =
                        ScopedProxyUtils.isScopedTarget(name) ? ScopedProxyUtils.getOriginalBeanName(name) : name;
                Class<?> userType = ClassUtils.getUserClass(type);
                methodsOf(userType).stream()
                        .filter(wanted)
                        .forEach(method -> found.add(declare(called, userType, method)));
            }
        }
        return found;
    }

    private Set<Method> methodsOf(Class<?> type) {
        return methodsByType.computeIfAbsent(type, ListenerScanner::annotatedMethods);
    }

    public static Set<Method> annotatedMethods(Class<?> type) {
        if (!AnnotationUtils.isCandidateClass(type, QueueListener.class)) {
            return Set.of();
        }
        try {
            return MethodIntrospector.selectMethods(type, (ReflectionUtils.MethodFilter) method -> {
                MergedAnnotations annotations =
                        MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY);
                return annotations.isPresent(QueueListener.class) || annotations.isPresent(DeadLetterListener.class);
            });
        } catch (IllegalStateException e) {
            log.debug("The methods of {} name a class that is not on the class path", type, e);
            return Set.of();
        }
    }

    private static boolean subscribes(Method method) {
        QueueListener listener = AnnotatedElementUtils.findMergedAnnotation(method, QueueListener.class);
        return listener == null || !listener.topic().isEmpty();
    }

    private ListenerMethod declare(String beanName, Class<?> type, Method method) {
        QueueListener listener = AnnotatedElementUtils.findMergedAnnotation(method, QueueListener.class);
        DeadLetterListener deadLetters = AnnotatedElementUtils.findMergedAnnotation(method, DeadLetterListener.class);
        UnaryOperator<String> resolver = text -> resolveOnce(List.of(beanName, method.getName(), text), text);
        try {
            Assert.isTrue(listener == null || deadLetters == null, "@QueueListener and @DeadLetterListener conflict");
            return listener != null
                    ? ListenerMethod.of(beanName, type, method, listener, resolver)
                    : ListenerMethod.of(beanName, type, method, requireNonNull(deadLetters), resolver);
        } catch (IllegalArgumentException e) {
            throw new TxQueueSetupException(
                    "The listener %s cannot work: %s."
                            .formatted(ClassUtils.getQualifiedMethodName(method, type), e.getMessage()),
                    "Correct its annotation.",
                    e);
        }
    }

    /** A subscriber is scanned twice, and a name such as {@code ${random.uuid}} must be the same both times. */
    private String resolveOnce(List<String> place, String text) {
        String resolved = resolvedOnce.get(place);
        if (resolved == null) {
            resolved = resolve(text);
            resolvedOnce.put(place, resolved);
        }
        return resolved;
    }

    /** A properties file keeps the spaces at the end of a line. */
    private String resolve(String text) {
        String resolved;
        try {
            resolved = values.resolveStringValue(text);
        } catch (BeanExpressionException e) {
            throw new IllegalArgumentException(
                    e.contains(BeanCurrentlyInCreationException.class)
                            ? "'" + text + "' needs a bean that needs the Outbox, which waits for this subscription"
                            : "'" + text + "' failed: "
                                    + e.getMostSpecificCause().getMessage(),
                    e);
        }
        Assert.notNull(resolved, () -> "'" + text + "' has no value");
        Assert.isTrue(!resolved.contains("${"), () -> "The placeholder in '" + text + "' has no value");
        return resolved.equals(text) ? text : resolved.strip();
    }
}
