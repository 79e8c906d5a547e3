package dev.txqueue.faults.cluster;

import dev.txqueue.databases.TcpProxy;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.faults.history.History;
import dev.txqueue.faults.history.History.Send;
import dev.txqueue.faults.node.Job.Behaviour;
import dev.txqueue.faults.node.Lane;
import dev.txqueue.faults.node.Order;
import dev.txqueue.faults.node.Order.Ending;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** Workers and senders around one database, each behind a proxy of its own. */
public final class Cluster implements AutoCloseable {

    private final Database database;
    private final String urlParameters;
    private final List<String> settings;
    private final Path logs;
    private final Recorder recorder = new Recorder();
    private final List<Node> workers = new CopyOnWriteArrayList<>();
    private final List<Node> senders = new CopyOnWriteArrayList<>();
    private final Set<Integer> poison = ConcurrentHashMap.newKeySet();
    private final AtomicInteger messages = new AtomicInteger();

    public Cluster(Path logs, Database database, String urlParameters, String... settings) {
        this.logs = logs;
        this.database = database;
        this.urlParameters = urlParameters;
        this.settings = List.of(settings);
    }

    /** An empty directory that outlives the test. */
    public static Path logDirectory(String name) {
        try {
            Path directory = Path.of("target", "faults", name).toAbsolutePath();
            FileSystemUtils.deleteRecursively(directory);
            return Files.createDirectories(directory);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The node is not yet started. */
    public Node addWorker() throws IOException, InterruptedException {
        return add(workers, "worker", true);
    }

    /** The node is not yet started. */
    public Node addSender() throws IOException, InterruptedException {
        return add(senders, "sender", false);
    }

    private Node add(List<Node> group, String role, boolean works) throws IOException, InterruptedException {
        TcpProxy proxy = TcpProxy.to(port());
        TestDatabase proxied = proxy.inFrontOf(database.direct());
        List<String> command = NodeCommand.of(
                new TestDatabase(proxied.url() + urlParameters, proxied.username(), proxied.password()),
                Stream.concat(settings.stream(), Stream.of("txqueue.worker.enabled=" + works))
                        .toList());
        Node node = new Node(role + "-" + (group.size() + 1), command, logs, proxy, recorder);
        group.add(node);
        return node;
    }

    public List<Node> workers() {
        return workers;
    }

    public List<Node> senders() {
        return senders;
    }

    public List<Node> nodes() {
        return Stream.concat(workers.stream(), senders.stream()).toList();
    }

    public Database database() {
        return database;
    }

    public Tables tables() {
        return new Tables(database);
    }

    public Recorder recorder() {
        return recorder;
    }

    /** Points new connections at wherever the database is now. */
    public void followDatabase() {
        nodes().forEach(node -> node.proxy().switchTo(port()));
    }

    /** Reserves numbers for this many messages, and returns the first. */
    public int number(int count) {
        return messages.getAndAdd(count);
    }

    public Order order(int count, Lane lane, Behaviour behaviour, int padding) {
        return new Order(number(count), count, lane, 0, behaviour, padding, Ending.COMMIT);
    }

    /** Has the sender carry out the order, and says whether it reported a commit. */
    public boolean send(Node sender, Order order) throws InterruptedException {
        if (order.behaviour() == Behaviour.HALT_THE_JVM) {
            order.messages().forEach(poison::add);
        }
        long sentAt = System.nanoTime();
        boolean confirmed = false;
        try {
            Node.Jvm jvm = sender.ready().orElseGet(sender::awaitReady);
            confirmed = jvm.ask(order.command()) && order.ending() != Ending.ROLL_BACK;
            return confirmed;
        } finally {
            recorder.send(new Send(order, sender.name(), sentAt, confirmed ? System.nanoTime() : History.NEVER));
        }
    }

    public boolean isPoison(int message) {
        return poison.contains(message);
    }

    /** Stops every node, and returns what happened. */
    public History finish() throws IOException, InterruptedException {
        close();
        return recorder.history(tables());
    }

    @Override
    public void close() throws IOException, InterruptedException {
        for (Node node : nodes()) {
            node.retire();
        }
    }

    private int port() {
        return URI.create(database.direct().url().substring("jdbc:".length())).getPort();
    }
}
