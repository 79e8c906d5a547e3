package dev.txqueue.benchmarks.workload;

import static dev.txqueue.benchmarks.result.Metric.RATE;
import static dev.txqueue.benchmarks.workload.Target.median;

import dev.txqueue.benchmarks.contender.Library;
import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.database.Database;
import dev.txqueue.benchmarks.result.Round;
import dev.txqueue.benchmarks.scenario.Drain;
import dev.txqueue.benchmarks.scenario.Entrant;
import dev.txqueue.benchmarks.scenario.Scenario;
import dev.txqueue.benchmarks.scenario.Stage;
import dev.txqueue.benchmarks.txqueue.KafkaBeans;
import dev.txqueue.databases.KafkaServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The relay to Kafka, beside the two things that bound it: a plain producer, and a drain with no broker. */
final class RelayWorkload {

    private static final int PARTITIONS = 3;

    private @Nullable KafkaServer kafka;
    private int topics;

    private RelayWorkload() {}

    static Workload of(Sizes sizes) {
        RelayWorkload broker = new RelayWorkload();
        Target.Figure slower = result -> median("kafka-producer", RATE)
                .read(result)
                .flatMap(producer -> median("txqueue-drain", RATE)
                        .read(result)
                        .map(drain -> producer.value() < drain.value() ? producer : drain));
        return new Workload(
                "relay",
                "Relay to Kafka",
                sizes.rounds(),
                List.of(RATE),
                List.of(
                        Entrant.of(Library.TXQUEUE, Listener.RELAY, broker.new OnNewTopic(new Drain()))
                                .noting("relay"),
                        Entrant.of(Library.KAFKA, Listener.NONE, broker.new OnNewTopic(new Produce())),
                        Entrant.of(Library.TXQUEUE, Listener.EMPTY, new Drain()).as("drain", "empty listener")),
                List.of(Target.atLeast(
                        0.5, median("txqueue", RATE), slower, "Half the lower of a plain producer and a drain")));
    }

    private KafkaServer kafka() throws IOException {
        if (kafka == null) {
            kafka = new KafkaServer(Path.of("benchmarks", "target", "kafka"), List.of("-Xms512m", "-Xmx512m"));
        }
        return kafka;
    }

    /** Gives each round a topic, and checks that it holds all that the round counted. */
    private final class OnNewTopic implements Scenario {

        private final Scenario scenario;

        OnNewTopic(Scenario scenario) {
            this.scenario = scenario;
        }

        @Override
        public Round run(Stage stage, Duration length) throws InterruptedException {
            String topic = "orders-" + ++topics;
            try (Admin admin = Admin.create(Map.of("bootstrap.servers", kafka().address()))) {
                admin.createTopics(List.of(new NewTopic(topic, PARTITIONS, (short) 1)
                                .configs(Map.of("file.delete.delay.ms", "0"))))
                        .all()
                        .get();
                Entrant entrant =
                        stage.entrant().with(Map.of(KafkaBeans.SERVER, kafka().address(), KafkaBeans.TOPIC, topic));
                Round round = scenario.run(new Stage(entrant, stage.nodes(), stage.server(), stage.route()), length);
                long counted = Math.round(round.value(RATE) * round.timed().toNanos() / 1e9);
                long stored = count(admin, topic);
                if (stored < counted) {
                    throw new IllegalStateException(counted + " messages were counted, but Kafka holds " + stored);
                }
                admin.deleteTopics(List.of(topic)).all().get();
                return round;
            } catch (IOException | ExecutionException e) {
                throw new IllegalStateException("Kafka failed", e);
            }
        }

        @Override
        public void finish() {
            try {
                if (kafka != null) {
                    kafka.close();
                    kafka = null;
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private static long count(Admin admin, String topic) throws ExecutionException, InterruptedException {
            Map<TopicPartition, OffsetSpec> ends = IntStream.range(0, PARTITIONS)
                    .boxed()
                    .collect(Collectors.toMap(i -> new TopicPartition(topic, i), i -> OffsetSpec.latest()));
            return admin.listOffsets(ends).all().get().values().stream()
                    .mapToLong(end -> end.offset())
                    .sum();
        }
    }

    /** Times a producer from its first send to its last confirmation. */
    private static final class Produce implements Scenario {

        private double expectedRate = 20_000;

        @Override
        public Round run(Stage stage, Duration length) {
            int messages = (int) Math.ceil(expectedRate * length.toMillis() / 1e3);
            Database database = stage.createDatabase();
            stage.openAll(database);
            stage.awaitFullPools();
            long start = System.nanoTime();
            stage.first().load(messages, Route.PLAIN);
            stage.closeAll();
            Duration timed = Duration.ofNanos(System.nanoTime() - start);
            database.drop();
            expectedRate = messages * 1e9 / timed.toNanos();
            return new Round(timed, Map.of(RATE, expectedRate), List.of());
        }
    }
}
