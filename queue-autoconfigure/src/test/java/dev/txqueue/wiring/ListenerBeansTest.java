package dev.txqueue.wiring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txqueue.DeadLetterException;
import dev.txqueue.DeadLetterListener;
import dev.txqueue.QueueListener;
import dev.txqueue.TxQueueSetupException;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Effects;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Seen;
import dev.txqueue.conformance.fixture.Variant;
import java.util.Map;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.CustomScopeConfigurer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.context.support.SimpleThreadScope;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.sample.InSpringsPackage;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.web.context.request.RequestScope;

/** An annotated method on any bean either listens or is refused by name. */
@Execution(ExecutionMode.CONCURRENT)
class ListenerBeansTest {

    @AutoClose
    private static final Cluster SHARED = Variant.H2.cluster();

    private static Node node;

    @BeforeAll
    static void start() {
        node = SHARED.start(SHARED.application()
                .settings("expression.suffix=ssion")
                .beans(Beans.class, Expressions.class, InSpringsPackage.class, Static.class, Product.Factory.class));
    }

    @ParameterizedTest
    @ValueSource(strings = {"scoped", "scoped-interface", "lazy", "product", "static", "springs-package", "expression"})
    void itListens(String queue) {
        node.queue(queue).send(queue);

        assertThat(node.seen().await(queue, 1)).containsExactly(queue);
    }

    @Test
    void expressionsNameTopicsHeadersSchedulesAndDeadLetters() {
        node.outbox().topic("news").header("tenant", "acme").send("a");

        assertThat(node.seen().await("letters", 1)).containsExactly("a");
        assertThat(node.awaitLetter("subscriber").lastError()).contains("acme");
        node.seen().await("ticks", 1);
    }

    @Test
    void aQueueWithARandomNameIsSubscribedOnce() {
        assertThat(node.admin().subscriptions())
                .filteredOn(it -> it.topic().equals("broadcast"))
                .hasSize(1);
    }

    @Test
    void adviceOfNestedProxiesKeepsItsPlaceAroundTheTransaction() {
        node.queue("nested").send("nested");
        node.awaitDrained("nested");

        assertThat(node.seen().on("nested")).containsExactly("outer: false", "middle: false", "inner: true");
        assertThat(node.effects().of("nested")).containsExactly("written");
    }

    /** As when AspectJ weaves the transaction into the class. */
    @Test
    void adviceOfAProxyWithNoTransactionOfItsOwnRunsOutsideTheListeners() {
        node.queue("woven").send("woven");
        node.awaitDrained("woven");

        assertThat(node.seen().on("woven")).containsExactly("outer: false", "listener: true");
    }

    @Test
    void aListenerThatOnlyALateBeansClassShowsIsRefusedAsThatIsCreated() {
        assertThatThrownBy(() -> node.context().getBean("hidden"))
                .hasStackTraceContaining("Hidden.accept")
                .hasStackTraceContaining("return type");
    }

    @ParameterizedTest
    @CsvSource({
        "PerRequest, scope",
        "Frozen, frozen",
        "WrongExpression, nobody",
        "BareRate, unit",
        "TwoTimings, conflict"
    })
    void whatCannotListenStopsStartUp(String name, String problem) throws Exception {
        Class<?> bean = Class.forName(getClass().getName() + "$" + name);
        try (Cluster cluster = Variant.H2.cluster()) {
            assertThatThrownBy(() -> cluster.start(bean))
                    .isInstanceOf(TxQueueSetupException.class)
                    .hasMessageContainingAll(name + ".accept", problem);
        }
    }

    static class BareRate {
        @QueueListener(value = "q", fixedRate = "30")
        void accept() {}
    }

    static class TwoTimings {
        @QueueListener(value = "q", cron = "@daily", fixedDelay = "30s")
        void accept() {}
    }

    private static ProxyFactory proxy(Object target, Seen seen, String label) {
        ProxyFactory proxy = new ProxyFactory(target);
        proxy.addAdvice(noting(seen, label));
        return proxy;
    }

    private static MethodInterceptor noting(Seen seen, String label) {
        return call -> {
            if (call.getMethod().getName().equals("accept")) {
                seen.add(
                        (String) call.getArguments()[0],
                        label + ": " + TransactionSynchronizationManager.isActualTransactionActive());
            }
            return call.proceed();
        };
    }

    private static CustomScopeConfigurer scope(String name, org.springframework.beans.factory.config.Scope scope) {
        CustomScopeConfigurer scopes = new CustomScopeConfigurer();
        scopes.addScope(name, scope);
        return scopes;
    }

    public interface Sink {
        void accept(String queue);
    }

    @Configuration(proxyBeanMethods = false)
    static class Beans {

        @Bean
        static CustomScopeConfigurer threadScope() {
            return scope("thread", new SimpleThreadScope());
        }

        @Bean
        Map<String, String> names() {
            return Map.of("topic", "news");
        }

        @Bean
        @Scope(value = "thread", proxyMode = ScopedProxyMode.TARGET_CLASS)
        Scoped scoped() {
            return new Scoped();
        }

        @Bean
        @Scope(value = "thread", proxyMode = ScopedProxyMode.INTERFACES)
        ScopedInterface scopedInterface() {
            return new ScopedInterface();
        }

        @Bean
        @Lazy
        Late late() {
            return new Late();
        }

        @Bean
        @Lazy
        Sink hidden() {
            return new Hidden();
        }

        @Bean
        Sink nested(Seen seen, Effects effects, TransactionManager manager) {
            ProxyFactory inner = proxy(new Nested(effects), seen, "middle");
            inner.addAdvice(new TransactionInterceptor(manager, new AnnotationTransactionAttributeSource()));
            inner.addAdvice(noting(seen, "inner"));
            return (Sink) proxy(inner.getProxy(), seen, "outer").getProxy();
        }

        @Bean
        Sink woven(Seen seen) {
            return (Sink) proxy(new Woven(seen), seen, "outer").getProxy();
        }
    }

    static class Noting implements Sink {

        @Autowired
        private Seen seen;

        @Override
        public void accept(String queue) {
            seen.add(queue, queue);
        }
    }

    static class Scoped extends Noting {
        @QueueListener("scoped")
        void on(String queue) {
            accept(queue);
        }
    }

    static class ScopedInterface extends Noting {
        @Override
        @QueueListener("scoped-interface")
        public void accept(String queue) {
            super.accept(queue);
        }
    }

    static class Late extends Noting {
        @QueueListener("lazy")
        void on(String queue) {
            accept(queue);
        }
    }

    static class Hidden implements Sink {
        @Override
        @QueueListener("hidden")
        public void accept(String queue) {}
    }

    record Product(Seen seen) implements Sink {
        @Override
        @QueueListener("product")
        public void accept(String queue) {
            seen.add(queue, queue);
        }

        record Factory(Seen seen) implements FactoryBean<Product> {
            @Override
            public Product getObject() {
                return new Product(seen);
            }

            @Override
            public Class<?> getObjectType() {
                return Product.class;
            }
        }
    }

    static class Static {
        @Transactional
        @QueueListener("static")
        static void on(String queue) {
            node.seen().add(queue, TransactionSynchronizationManager.isActualTransactionActive() ? queue : "none");
        }

        @Transactional
        public void makesThisAProxy() {}
    }

    record Nested(Effects effects) implements Sink {
        @Override
        @Transactional
        @QueueListener("nested")
        public void accept(String queue) {
            effects.write(queue, "written");
        }
    }

    record Woven(Seen seen) implements Sink {
        @Override
        @Transactional
        @QueueListener("woven")
        public void accept(String queue) {
            seen.add(queue, "listener: " + TransactionSynchronizationManager.isActualTransactionActive());
        }
    }

    record Expressions(Seen seen) {
        @QueueListener("#{'expre' + '${expression.suffix}'}")
        void on(String queue) {
            seen.add(queue, queue);
        }

        @QueueListener(value = "node-#{T(java.util.UUID).randomUUID()}", topic = "broadcast")
        void hear(String text) {}

        @QueueListener(value = "subscriber", topic = "#{@names['topic']}")
        void refuse(String payload, @Header("#{'TENANT'.toLowerCase()}") String tenant) {
            throw new DeadLetterException(tenant);
        }

        @DeadLetterListener("#{'sub' + 'scriber'}")
        void letters(String payload) {
            seen.add("letters", payload);
        }

        @QueueListener(value = "ticks", cron = "#{'* '.repeat(6)}", zone = "#{'Europe/' + 'Oslo'}")
        void tick() {
            seen.add("ticks", "tick");
        }
    }

    static class WrongExpression {
        @QueueListener("#{@nobody}")
        void accept(String queue) {}
    }

    @Scope(value = "request", proxyMode = ScopedProxyMode.TARGET_CLASS)
    static class PerRequest {
        @Bean
        static CustomScopeConfigurer requestScope() {
            return scope("request", new RequestScope());
        }

        @QueueListener("q")
        void accept(String queue) {}
    }

    static class Frozen {
        @Bean
        static Sink frozen(Seen seen) {
            ProxyFactory proxy = proxy(new BehindFrozen(), seen, "outer");
            proxy.setFrozen(true);
            return (Sink) proxy.getProxy();
        }
    }

    static class BehindFrozen implements Sink {
        @Override
        @Transactional
        @QueueListener("q")
        public void accept(String queue) {}
    }
}
