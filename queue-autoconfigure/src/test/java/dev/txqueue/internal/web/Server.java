package dev.txqueue.internal.web;

import dev.txqueue.Outbox;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueReceiver;
import dev.txqueue.autoconfigure.TxQueueAutoConfiguration;
import dev.txqueue.databases.TestDatabase;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.tomcat.autoconfigure.servlet.TomcatServletWebServerAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.DispatcherServletAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/** A Spring MVC application with TxQueue, on a real Tomcat. */
record Server(ConfigurableApplicationContext context) implements AutoCloseable {

    static final String BOTH_ON = "txqueue.web.dashboard=true txqueue.web.api=true ";
    static final String OPEN_ON_LOOPBACK = BOTH_ON + "txqueue.web.access.loopback=view,payloads,act ";

    @ImportAutoConfiguration({
        DataSourceAutoConfiguration.class,
        DataSourceTransactionManagerAutoConfiguration.class,
        JacksonAutoConfiguration.class,
        TomcatServletWebServerAutoConfiguration.class,
        DispatcherServletAutoConfiguration.class,
        WebMvcAutoConfiguration.class,
        TxQueueAutoConfiguration.class
    })
    static class Mvc {}

    /** The settings have white space between them. */
    static Server start(TestDatabase database, String settings, Class<?>... more) {
        return new Server(new SpringApplicationBuilder(Mvc.class)
                .sources(more)
                .web(WebApplicationType.SERVLET)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties(database.properties())
                .properties(Map.of(
                        "server.address",
                        "127.0.0.1",
                        "server.port",
                        0,
                        "server.shutdown",
                        "immediate",
                        "spring.datasource.hikari.minimum-idle",
                        1))
                .properties(Stream.of(settings.split("\\s+"))
                        .filter(setting -> !setting.isEmpty())
                        .toArray(String[]::new))
                .run());
    }

    int port() {
        return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    Client client(String root) {
        return new Client("http://127.0.0.1:" + port() + root, Map.of());
    }

    Client api() {
        return client("/txqueue/api");
    }

    Outbox outbox() {
        return context.getBean(Outbox.class);
    }

    QueueAdmin admin() {
        return context.getBean(QueueAdmin.class);
    }

    QueueReceiver receiver() {
        return context.getBean(QueueReceiver.class);
    }

    @Override
    public void close() {
        context.close();
    }
}
