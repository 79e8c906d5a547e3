package dev.txqueue.autoconfigure;

import dev.txqueue.Outbox;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueHealth;
import dev.txqueue.QueueReceiver;
import dev.txqueue.autoconfigure.settings.TxQueueProperties;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.receive.LongPolls;
import dev.txqueue.internal.web.RequestRouter;
import dev.txqueue.internal.web.TxQueueServlet;
import dev.txqueue.internal.web.access.Authenticator;
import dev.txqueue.internal.web.access.SpringSecurityUsers;
import dev.txqueue.internal.web.access.Users;
import dev.txqueue.internal.web.routes.Routes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.security.access.hierarchicalroles.NullRoleHierarchy;
import org.springframework.security.access.hierarchicalroles.RoleHierarchy;

/** The dashboard and the HTTP API. */
@Configuration(proxyBeanMethods = false)
@Conditional(WebConfiguration.SwitchedOn.class)
class WebConfiguration {

    private static final Logger log = LoggerFactory.getLogger(WebConfiguration.class);

    /** Not an error: the same settings may also start a worker, or a test, that has no server. */
    @Bean
    SmartInitializingSingleton txQueueWebCheck(ObjectProvider<Authenticator> authenticator) {
        return () -> {
            Authenticator found = authenticator.getIfAvailable();
            if (found == null) {
                log.warn("txqueue.web is switched on, but serves nothing: this is not a servlet web application");
            } else if (found.isClosed()) {
                log.warn("txqueue.web is switched on, but closed to all until txqueue.web.access says who may enter");
            }
        };
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class InServletContainer {

        @Bean
        Authenticator txQueueAuthenticator(TxQueueProperties properties, ObjectProvider<Users> users) {
            return properties.web().access().authenticator(users.getIfAvailable(() -> Users.NONE));
        }

        @Bean
        LongPolls txQueueLongPolls(QueueReceiver receiver, Store store, TxQueueProperties properties) {
            return new LongPolls(
                    receiver,
                    store.side(),
                    store.leasing(),
                    store.leases(),
                    store.wakeups(),
                    properties.worker().pollInterval());
        }

        @Bean
        Routes txQueueRoutes(
                QueueAdmin admin,
                QueueHealth health,
                Outbox outbox,
                QueueReceiver receiver,
                LongPolls polls,
                Authenticator authenticator,
                TxQueueProperties properties) {
            return new Routes(
                    admin,
                    health,
                    outbox,
                    receiver,
                    polls::await,
                    authenticator.users(),
                    properties.maxPayloadSize().toBytes());
        }

        @Bean
        RequestRouter txQueueRouter(Authenticator authenticator, Routes routes, TxQueueProperties properties) {
            return new RequestRouter(
                    authenticator,
                    routes,
                    properties.web().api(),
                    properties.web().dashboard());
        }

        /** The server asks for this before the application's beans exist, so it must not pull them in. */
        @Bean
        ServletRegistrationBean<TxQueueServlet> txQueueServlet(
                TxQueueProperties properties, ObjectProvider<RequestRouter> router) {
            return new ServletRegistrationBean<>(
                    new TxQueueServlet(router::getObject), properties.web().path() + "/*");
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnClass(name = "org.springframework.security.web.csrf.CsrfToken")
        static class WithSpringSecurity {

            @Bean
            Users txQueueUsers(ObjectProvider<RoleHierarchy> roles) {
                return new SpringSecurityUsers(roles.getIfUnique(NullRoleHierarchy::new));
            }
        }
    }

    /** Binds the two switches as the properties do, so that "yes" and "on" mean the same to both. */
    static final class SwitchedOn implements Condition {

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            Binder settings = Binder.get(context.getEnvironment());
            return settings.bind("txqueue.web.dashboard", Boolean.class).orElseGet(() -> false)
                    || settings.bind("txqueue.web.api", Boolean.class).orElseGet(() -> false);
        }
    }
}
