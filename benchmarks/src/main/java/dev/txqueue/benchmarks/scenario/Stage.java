package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.database.Server;
import dev.txqueue.benchmarks.node.Node;
import dev.txqueue.databases.TestDatabase;
import java.util.List;
import java.util.function.Function;

/** An entrant's JVMs and the server, as a scenario uses them. */
public record Stage(Entrant entrant, List<Node> nodes, Server server, Function<TestDatabase, TestDatabase> route) {

    public Database createDatabase() {
        return server.create(entrant.library());
    }

    public Node first() {
        return nodes.get(0);
    }

    public void open(Node node, Database database, Listener listener) {
        node.open(new Setup(entrant.library(), listener, entrant.properties(), route.apply(database.address())));
    }

    public void openAll(Database database) {
        nodes.forEach(node -> open(node, database, entrant.listener()));
    }

    public void awaitFullPools() {
        nodes.forEach(Node::awaitFullPool);
    }

    public void closeAll() {
        nodes.forEach(Node::close);
    }
}
