package dev.txqueue.internal.pool;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** A JDBC object, of which some calls are changed and the rest go through. */
public final class JdbcProxy {

    /** Answers a call, or lets it proceed. */
    @FunctionalInterface
    public interface Interceptor {
        @Nullable
        Object answer(Call call) throws Throwable;
    }

    /** One call on its way to the target. */
    public static final class Call {

        private final Object target;
        private final Method method;
        private final Object[] arguments;

        private Call(Object target, Method method, Object[] arguments) {
            this.target = target;
            this.method = method;
            this.arguments = arguments;
        }

        public String name() {
            return method.getName();
        }

        public Object[] arguments() {
            return arguments;
        }

        public @Nullable Object proceed() throws Throwable {
            return proceedOn(target);
        }

        @Nullable
        Object proceedOn(Object other) throws Throwable {
            try {
                return method.invoke(other, arguments);
            } catch (InvocationTargetException e) {
                throw e.getTargetException();
            }
        }
    }

    private JdbcProxy() {}

    public static <T> T of(Class<T> type, T target, Interceptor interceptor) {
        return type.cast(Proxy.newProxyInstance(
                JdbcProxy.class.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> interceptor.answer(new Call(target, method, arguments))));
    }
}
