package dev.txqueue.faults.node;

import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Import;

/** A worker, or with {@code txqueue.worker.enabled=false} a sender. */
@SpringBootConfiguration(proxyBeanMethods = false)
@EnableAutoConfiguration
@Import({Console.class, Sender.class, Gate.class, Takeover.class, Listeners.class, Ticks.class, Workflows.class})
public class NodeApplication {

    /** The exit code after a message has halted the JVM. */
    public static final int HALTED = 99;

    public static void main(String[] args) {
        // Standard output belongs to the journal.
        System.setOut(System.err);
        new SpringApplicationBuilder(NodeApplication.class)
                .properties("spring.config.name=node")
                .run(args)
                .getBean(Console.class)
                .serve();
        System.exit(0);
    }
}
