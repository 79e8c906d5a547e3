package dev.txqueue.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.databases.ChildProcess;
import dev.txqueue.databases.InstalledProgram;
import dev.txqueue.databases.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.springframework.util.FileSystemUtils;

/** An installed RabbitMQ with its own directory, port mapper and ports, all on loopback. */
final class RabbitServer implements AutoCloseable {

    private static final Path DIRECTORY =
            Path.of("target", "rabbitmq-" + ProcessHandle.current().pid()).toAbsolutePath();

    // On Debian the name on the path is a wrapper for the system's service, and the launcher stands beside it.
    private final Path launcher =
            InstalledProgram.require("rabbitmq-server").toRealPath().resolveSibling("rabbitmq-server");
    private final int port = Ports.reserve();
    private final int mapperPort = Ports.reserve();
    private final int distributionPort = Ports.reserve();
    private final ChildProcess mapper;
    private ChildProcess process;

    RabbitServer(int largestMessage) throws IOException {
        String epmd = InstalledProgram.require("epmd").toString();
        FileSystemUtils.deleteRecursively(DIRECTORY);
        Files.createDirectories(DIRECTORY);
        Files.writeString(DIRECTORY.resolve("rabbitmq.conf"), """
                listeners.tcp.1 = 127.0.0.1:%d
                max_message_size = %d
                """.formatted(port, largestMessage));
        Files.writeString(DIRECTORY.resolve("enabled_plugins"), "[].");
        mapper = new ChildProcess(
                new ProcessBuilder(epmd, "-address", "127.0.0.1", "-port", Integer.toString(mapperPort)),
                DIRECTORY.resolve("epmd.log"));
        mapper.awaitPort(mapperPort);
        process = launch();
    }

    int port() {
        return port;
    }

    /** While the alarm is on, the broker reads nothing more from a connection that has published. */
    void setMemoryAlarm(boolean on) {
        ProcessBuilder command = command(
                launcher.resolveSibling("rabbitmqctl").toString(), "set_vm_memory_high_watermark", on ? "0" : "0.4");
        try (ChildProcess control = new ChildProcess(command, DIRECTORY.resolve("rabbitmqctl.log"))) {
            assertThat(control.awaitExit()).as(control::output).isZero();
        }
    }

    void kill() {
        process.close();
    }

    void restart() {
        process = launch();
    }

    @Override
    public void close() throws IOException {
        kill();
        mapper.close();
    }

    private ChildProcess launch() {
        ChildProcess server = new ChildProcess(command(launcher.toString()), DIRECTORY.resolve("rabbitmq.log"));
        server.awaitPort(port);
        return server;
    }

    private ProcessBuilder command(String... words) {
        ProcessBuilder command = new ProcessBuilder(words).directory(DIRECTORY.toFile());
        Map<String, String> environment = command.environment();
        environment.put("HOME", DIRECTORY.toString());
        environment.put("ERL_EPMD_ADDRESS", "127.0.0.1");
        environment.put("ERL_EPMD_PORT", Integer.toString(mapperPort));
        environment.put("ERL_AFLAGS", "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}");
        environment.put("RABBITMQ_NODENAME", "txqueue@localhost");
        environment.put("RABBITMQ_DIST_PORT", Integer.toString(distributionPort));
        environment.put("RABBITMQ_SCHEDULER_BIND_TYPE", "u");
        environment.put("RABBITMQ_LOGS", "-");
        Map.of(
                        "RABBITMQ_CONF_ENV_FILE", "rabbitmq-env.conf",
                        "RABBITMQ_CONFIG_FILE", "rabbitmq.conf",
                        "RABBITMQ_ADVANCED_CONFIG_FILE", "advanced.config",
                        "RABBITMQ_ENABLED_PLUGINS_FILE", "enabled_plugins",
                        "RABBITMQ_MNESIA_BASE", "data",
                        "RABBITMQ_LOG_BASE", "log")
                .forEach((name, file) ->
                        environment.put(name, DIRECTORY.resolve(file).toString()));
        return command;
    }
}
