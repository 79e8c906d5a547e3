package dev.txqueue.databases;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.FileSystemUtils;

/**
 * One KRaft broker in a JVM of its own, from the jars that spring-kafka-test puts on the class path. That library's own
 * launcher opens its ports on every interface, and its broker cannot be killed.
 */
public final class KafkaServer implements AutoCloseable {

    private static final String SETTINGS = """
            process.roles=broker,controller
            node.id=1
            controller.quorum.voters=1@127.0.0.1:%2$d
            controller.listener.names=CONTROLLER
            listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
            log.dirs=data
            auto.create.topics.enable=false
            group.initial.rebalance.delay.ms=0
            offsets.topic.num.partitions=1
            offsets.topic.replication.factor=1
            transaction.state.log.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            # A broker that was killed can register again only once its old session has run out.
            broker.heartbeat.interval.ms=500
            broker.session.timeout.ms=4000
            """;

    private final int port = Ports.reserve();
    private final Path directory;
    private final List<String> jvmFlags;
    private ChildProcess process;

    /** Starts a broker whose data and log are in this directory, which is emptied first. */
    public KafkaServer(Path directory, List<String> jvmFlags) throws IOException {
        this.directory = directory;
        this.jvmFlags = jvmFlags;
        FileSystemUtils.deleteRecursively(directory);
        Files.createDirectories(directory);
        Files.writeString(directory.resolve("server.properties"), SETTINGS.formatted(port, Ports.reserve()));
        try (ChildProcess format =
                run("kafka.tools.StorageTool", "format", "-t", "TxQueueTestsClusterIdA", "-c", "server.properties")) {
            if (format.awaitExit() != 0) {
                throw new IllegalStateException("Kafka's storage could not be formatted: " + format.output());
            }
        }
        process = launch();
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    public void kill() {
        process.close();
    }

    /** Starts it again after {@link #kill}, with its data and ports. */
    public void restart() {
        process = launch();
    }

    @Override
    public void close() throws IOException {
        kill();
        FileSystemUtils.deleteRecursively(directory.resolve("data"));
    }

    private ChildProcess launch() {
        ChildProcess broker = run("kafka.Kafka", "server.properties");
        broker.awaitPort(port);
        return broker;
    }

    private ChildProcess run(String... command) {
        List<String> arguments = new ArrayList<>(jvmFlags);
        arguments.addAll(List.of(command));
        return new ChildProcess(
                ChildProcess.java(arguments).directory(directory.toFile()), directory.resolve("kafka.log"));
    }
}
