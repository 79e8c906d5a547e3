package dev.txqueue.benchmarks.node;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** A child process, seen from the harness. It lives for the whole run, so that it stays warm. */
public final class NodeProcess {

    private static final List<String> JVM_FLAGS = List.of("-Xms256m", "-Xmx256m", "-XX:+ExitOnOutOfMemoryError");

    private final String name;
    private final Process process;
    private final Node node;
    private Duration worked = Duration.ZERO;

    NodeProcess(String name, ProcessBuilder command) {
        this.name = name;
        try {
            process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        node = (Node) Proxy.newProxyInstance(
                Node.class.getClassLoader(), new Class<?>[] {Node.class}, (proxy, method, args) -> call(method, args));
    }

    static ProcessBuilder jvm(List<String> extraFlags) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JVM_FLAGS);
        command.addAll(extraFlags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), NodeMain.class.getName()));
        return new ProcessBuilder(command);
    }

    public Node node() {
        return node;
    }

    /** How long this JVM has spent in the timed part of rounds. */
    public Duration worked() {
        return worked;
    }

    public void addWork(Duration time) {
        worked = worked.plus(time);
    }

    boolean isAlive() {
        return process.isAlive();
    }

    private @Nullable Object call(Method method, Object @Nullable [] arguments) {
        List<Object> call = new ArrayList<>(List.of(method.getName()));
        if (arguments != null) {
            call.addAll(List.of(arguments));
        }
        String failure = "The " + name + " process ended during " + method.getName() + "; its error is printed above";
        try {
            BufferedWriter calls = process.outputWriter(StandardCharsets.UTF_8);
            calls.write(JsonMapper.shared().writeValueAsString(call) + "\n");
            calls.flush();
            BufferedReader output = process.inputReader(StandardCharsets.UTF_8);
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                if (line.startsWith(NodeMain.REPLY)) {
                    return JsonMapper.shared()
                            .readValue(line.substring(NodeMain.REPLY.length()), method.getReturnType());
                }
                System.err.println(name + ": " + line);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(failure, e);
        }
        throw new IllegalStateException(failure);
    }

    /** Lets the JVM end by itself first, so that a profiler can write its file. */
    void stop() throws IOException, InterruptedException {
        try {
            process.getOutputStream().close();
            process.waitFor(1, TimeUnit.MINUTES);
        } finally {
            process.destroyForcibly();
        }
    }
}
