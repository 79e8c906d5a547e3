package dev.txqueue.internal.listener;

import dev.txqueue.internal.kotlin.KotlinFunction;
import dev.txqueue.internal.kotlin.KotlinFunctions;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.ScopeNotActiveException;
import org.springframework.util.ReflectionUtils;

/** A listener's bean, of any scope. It is called through its proxy, so the method's advice applies. */
final class ListenerBean {

    private final ConfigurableListableBeanFactory beans;
    private final String targetName;
    private final Object target;
    private final Supplier<Object> receiver;
    private final Method method;
    private final @Nullable KotlinFunction function;

    ListenerBean(ListenerMethod listener, ConfigurableListableBeanFactory beans) {
        String name = listener.beanName();
        String scoped = ScopedProxyUtils.getTargetBeanName(name);
        this.beans = beans;
        this.targetName = beans.containsBeanDefinition(scoped) ? scoped : name;
        try {
            this.target = beans.getBean(targetName);
        } catch (ScopeNotActiveException e) {
            throw listener.refused(
                    "is on a bean whose scope is not active on a worker's thread", "Move it to a singleton bean");
        }
        Object first = targetName.equals(name) ? target : beans.getBean(name);
        this.receiver = beans.isSingleton(name) ? () -> first : () -> beans.getBean(name);
        this.method = invocable(listener, first);
        this.function = KotlinFunctions.of(method);
    }

    /** An instance of the bean, from behind its scoped proxy if it has one. */
    Object target() {
        return target;
    }

    /** Hears of each instance that the bean's scope makes from now on. */
    void onNewTarget(Consumer<Object> action) {
        if (!beans.isSingleton(targetName)) {
            beans.addBeanPostProcessor(new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String name) {
                    if (name.equals(targetName) && !(bean instanceof FactoryBean)) {
                        action.accept(bean);
                    }
                    return bean;
                }
            });
        }
    }

    @Nullable
    Object invoke(@Nullable Object[] arguments) throws Throwable {
        try {
            return function != null
                    ? function.call(receiver.get(), arguments)
                    : method.invoke(receiver.get(), arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    private static Method invocable(ListenerMethod listener, Object bean) {
        Method method = listener.method();
        if (!Modifier.isStatic(method.getModifiers())) {
            if (AopUtils.isCglibProxy(bean) && !overrides(bean.getClass(), method)) {
                throw listener.refused(
                        "is final, private or out of its package's reach, so its bean's proxy cannot call it",
                        "Make it public and not final");
            }
            try {
                method = AopUtils.selectInvocableMethod(method, bean.getClass());
            } catch (IllegalStateException e) {
                throw listener.refused(
                        "is not on any interface of its bean's proxy", "Declare it there, or proxy the class");
            }
        }
        ReflectionUtils.makeAccessible(method);
        return method;
    }

    private static boolean overrides(Class<?> proxy, Method method) {
        int modifiers = method.getModifiers();
        return !Modifier.isFinal(modifiers)
                && !Modifier.isPrivate(modifiers)
                && (Modifier.isPublic(modifiers)
                        || Modifier.isProtected(modifiers)
                        || method.getDeclaringClass().getPackageName().equals(proxy.getPackageName()));
    }
}
