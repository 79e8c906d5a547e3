package dev.txqueue.faults.cluster;

import dev.txqueue.databases.TcpProxy;
import dev.txqueue.faults.node.NodeApplication;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A child JVM that is started again whenever it exits, as an orchestrator would. */
public final class Node {

    /** Something done to a running JVM, which says whether it struck. */
    public interface Strike {
        boolean at(Jvm jvm) throws IOException, InterruptedException;
    }

    private final String name;
    private final ProcessBuilder builder;
    private final TcpProxy proxy;
    private final Recorder recorder;
    private final Thread supervisor;
    private final AtomicInteger launches = new AtomicInteger();
    private final AtomicInteger halts = new AtomicInteger();
    private final ReentrantLock struck = new ReentrantLock();
    private volatile @Nullable Jvm current;
    private boolean retired;

    Node(String name, List<String> command, Path logs, TcpProxy proxy, Recorder recorder) {
        this.name = name;
        this.builder = new ProcessBuilder(command)
                .redirectError(Redirect.appendTo(logs.resolve(name + ".log").toFile()));
        this.proxy = proxy;
        this.recorder = recorder;
        this.supervisor = new Thread(this::supervise, name);
        supervisor.setDaemon(true);
    }

    public String name() {
        return name;
    }

    /** This node's own way to the database. */
    public TcpProxy proxy() {
        return proxy;
    }

    public int launches() {
        return launches.get();
    }

    /** How often a message has halted this node. */
    public int halts() {
        return halts.get();
    }

    public Node start() {
        supervisor.start();
        return this;
    }

    public Optional<Jvm> ready() {
        return Optional.ofNullable(current).filter(jvm -> jvm.ready && !jvm.doomed && !jvm.gone);
    }

    public Jvm awaitReady() {
        return Patience.await(name + " is ready")
                .until(this::ready, Optional::isPresent)
                .orElseThrow();
    }

    /** Tries until the strike lands. A node takes one at a time. */
    public void strike(Strike strike) {
        struck.lock();
        try {
            Patience.await("a fault strikes " + name).until(() -> strike.at(awaitReady()));
        } finally {
            struck.unlock();
        }
    }

    /** Kills the node for good, and reads its journal to the end. */
    public void retire() throws InterruptedException, IOException {
        synchronized (this) {
            retired = true;
            Optional.ofNullable(current).ifPresent(Jvm::kill);
        }
        supervisor.join();
        proxy.close();
    }

    private void supervise() {
        try {
            for (Jvm jvm = launch(); jvm != null; jvm = launch()) {
                jvm.follow();
            }
        } catch (IOException | InterruptedException | RuntimeException e) {
            recorder.mishap("the harness lost track of " + name + ": " + e);
        }
    }

    private synchronized @Nullable Jvm launch() throws IOException {
        if (retired) {
            return null;
        }
        launches.incrementAndGet();
        current = new Jvm(builder.start());
        return current;
    }

    /** One life of the node. It is signalled through its handle, because {@code Process.destroy} closes the journal. */
    public final class Jvm {

        private final Process process;
        private final Map<Integer, CompletableFuture<Boolean>> unanswered = new ConcurrentHashMap<>();
        private final AtomicInteger commands = new AtomicInteger();
        private volatile boolean gone;
        private volatile boolean ready;
        private volatile boolean doomed;
        private volatile int caught;

        private Jvm(Process process) {
            this.process = process;
        }

        /** Runs a console command, and says whether it is known to have succeeded. */
        public boolean ask(String command) throws InterruptedException {
            int number = commands.incrementAndGet();
            CompletableFuture<Boolean> answer = new CompletableFuture<>();
            unanswered.put(number, answer);
            try {
                Writer input = process.outputWriter();
                input.write(number + " " + command + "\n");
                input.flush();
                return !gone && answer.get();
            } catch (IOException | ExecutionException e) {
                return false;
            }
        }

        public boolean kill() {
            doomed = true;
            return process.toHandle().destroyForcibly();
        }

        /** Sends SIGTERM, and waits for the exit. */
        public boolean terminate() throws InterruptedException {
            doomed = true;
            return process.toHandle().destroy() && process.waitFor(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS);
        }

        public boolean freeze(Duration duration) throws IOException, InterruptedException {
            return freezeDuring(jvm -> {
                Thread.sleep(duration.toMillis());
                return true;
            });
        }

        /** Says whether the JVM was there throughout, and what happened meanwhile succeeded. */
        public boolean freezeDuring(Strike meanwhile) throws IOException, InterruptedException {
            boolean struck;
            try {
                struck = Signal.STOP.sendTo(process) && meanwhile.at(this);
            } finally {
                Signal.CONT.sendTo(process);
            }
            return struck && process.isAlive();
        }

        /** The message that the last {@code catch-holder} caught. */
        public int caught() {
            return caught;
        }

        private void follow() throws IOException, InterruptedException {
            try (BufferedReader journal = process.inputReader()) {
                journal.lines().forEach(line -> read(line.split(" ", -1)));
            } finally {
                gone = true;
                unanswered.values().forEach(answer -> answer.complete(false));
            }
            int exitCode = process.waitFor();
            if (exitCode == NodeApplication.HALTED) {
                halts.incrementAndGet();
            } else if (ready && !doomed) {
                // One that exits before it is ready found the database down, which ends any Spring application.
                recorder.mishap(name + " exited unasked with code " + exitCode);
            }
        }

        private void read(String[] words) {
            switch (words[0]) {
                case "ready" -> ready = true;
                case "caught" -> caught = Integer.parseInt(words[1]);
                case "answer" -> unanswered.remove(Integer.valueOf(words[1])).complete(Boolean.valueOf(words[2]));
                default -> recorder.read(name, words);
            }
        }
    }
}
