package dev.txqueue.internal.listener;

import static java.util.Objects.requireNonNull;

import dev.txqueue.DeadLetterListener;
import dev.txqueue.QueueListener;
import dev.txqueue.TxQueueSetupException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds the annotated methods of all beans by their types, so that it need not create any. */
final class ListenerScanner {

    private final ConfigurableListableBeanFactory beans;
    private final Map<Class<?>, Set<Method>> methodsByType = new HashMap<>();

    ListenerScanner(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    /** @param beansExist whether the singletons have been created, which shows the classes behind interfaces */
    List<Declaration> scan(boolean beansExist) {
        List<Declaration> found = new ArrayList<>();
        for (String name : beans.getBeanNamesForType(Object.class, true, beansExist)) {
            Class<?> type = ScopedProxyUtils.isScopedTarget(name)
                    ? null
                    : beansExist ? AutoProxyUtils.determineTargetClass(beans, name) : beans.getType(name, false);
            if (type != null && !type.getName().startsWith("org.springframework.")) {
                Class<?> userType = ClassUtils.getUserClass(type);
                methodsByType
                        .computeIfAbsent(userType, ListenerScanner::annotatedMethods)
                        .forEach(method -> found.add(declare(name, userType, method)));
            }
        }
        return found;
    }

    private static Set<Method> annotatedMethods(Class<?> type) {
        return MethodIntrospector.selectMethods(type, (ReflectionUtils.MethodFilter)
                method -> AnnotatedElementUtils.hasAnnotation(method, QueueListener.class)
                        || AnnotatedElementUtils.hasAnnotation(method, DeadLetterListener.class));
    }

    private Declaration declare(String beanName, Class<?> type, Method method) {
        QueueListener listener = AnnotatedElementUtils.findMergedAnnotation(method, QueueListener.class);
        DeadLetterListener deadLetters = AnnotatedElementUtils.findMergedAnnotation(method, DeadLetterListener.class);
        try {
            Assert.isTrue(listener == null || deadLetters == null, "@QueueListener and @DeadLetterListener conflict");
            return listener != null
                    ? Declaration.of(beanName, type, method, listener, this::resolve)
                    : Declaration.of(beanName, type, method, requireNonNull(deadLetters), this::resolve);
        } catch (IllegalArgumentException e) {
            throw new TxQueueSetupException(
                    "The listener %s cannot work: %s."
                            .formatted(ClassUtils.getQualifiedMethodName(method, type), e.getMessage()),
                    "Correct its annotation.",
                    e);
        }
    }

    /** A properties file keeps the spaces at the end of a line. */
    private String resolve(String text) {
        String resolved = requireNonNull(beans.resolveEmbeddedValue(text));
        Assert.isTrue(!resolved.contains("${"), () -> "The placeholder in '" + text + "' has no value");
        return resolved.equals(text) ? text : resolved.strip();
    }
}
