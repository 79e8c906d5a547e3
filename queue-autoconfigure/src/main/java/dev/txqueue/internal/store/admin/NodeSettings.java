package dev.txqueue.internal.store.admin;

import dev.txqueue.NodeSummary;
import dev.txqueue.QueueSettings;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.internal.policy.RateLimit;
import dev.txqueue.internal.policy.RetryPolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.format.annotation.DurationFormat;
import org.springframework.format.datetime.standard.DurationFormatterUtils;

/**
 * The settings of a node's queues, as its row holds them. Each line has the settings that some queues share, as
 * {@code name=value} with spaces between, and then those queues, with a tab before each.
 */
public final class NodeSettings {

    private NodeSettings() {}

    /** Of these nodes, those that listen to the queue. One of an earlier release has told no settings. */
    public static List<QueueSettings> read(Session session, List<NodeSummary> nodes, String queue) {
        Map<String, List<String>> byText = new LinkedHashMap<>();
        session.sql("node-settings")
                .in(
                        "keys",
                        nodes.stream()
                                .filter(node -> node.queues().contains(queue))
                                .map(NodeSummary::name)
                                .toList())
                .list(row -> Map.entry(row.getString(1), row.getString(2)))
                .forEach(node -> node.getValue()
                        .lines()
                        .filter(line -> (line + "\t").contains("\t" + queue + "\t"))
                        .forEach(line -> byText.computeIfAbsent(line.split("\t", 2)[0], text -> new ArrayList<>())
                                .add(node.getKey())));
        return byText.entrySet().stream()
                .map(it -> new QueueSettings(List.copyOf(it.getValue()), values(it.getKey())))
                .toList();
    }

    static String write(Map<String, QueuePolicy> queues) {
        return queues.entrySet().stream()
                .collect(Collectors.groupingBy(
                        Map.Entry::getValue, Collectors.mapping(Map.Entry::getKey, Collectors.joining("\t"))))
                .entrySet()
                .stream()
                .map(sharing -> text(sharing.getKey()) + "\t" + sharing.getValue())
                .collect(Collectors.joining("\n"));
    }

    private static Map<String, String> values(String text) {
        Map<String, String> values = new LinkedHashMap<>();
        Stream.of(text.split(" "))
                .map(setting -> setting.split("=", 2))
                .forEach(setting -> values.put(setting[0], setting[1]));
        return Collections.unmodifiableMap(values);
    }

    private static String text(QueuePolicy policy) {
        RetryPolicy retry = policy.retry();
        return Stream.of(
                        setting("concurrency", policy.concurrency()),
                        setting("cluster-concurrency", policy.clusterConcurrency()),
                        setting("group-concurrency", policy.groupConcurrency()),
                        setting("rate-limit", policy.rateLimit()),
                        setting("group-rate-limit", policy.groupRateLimit()),
                        setting("lease-duration", policy.leaseDuration()),
                        setting("timeout", policy.timeout()),
                        setting("retry.max-attempts", retry.maxAttempts()),
                        setting("retry.initial-delay", retry.initialDelay()),
                        setting("retry.multiplier", retry.multiplier()),
                        setting("retry.max-delay", retry.maxDelay()),
                        setting("retry.jitter", retry.jitter()),
                        setting("retry.max-duration", retry.maxDuration()),
                        setting("dedup-window", policy.dedupWindow()),
                        setting("history-retention", policy.historyRetention()),
                        setting("dead-letter-holds-key", policy.deadLetterHoldsKey()))
                .flatMap(Optional::stream)
                .collect(Collectors.joining(" "));
    }

    private static Optional<String> setting(String name, @Nullable Object value) {
        return Optional.ofNullable(value).map(it -> name + "=" + spelt(it));
    }

    private static String spelt(Object value) {
        if (value instanceof RateLimit rate) {
            return rate.permits() + "/" + spelt(rate.period()).replaceFirst("^1(?=[a-z]+$)", "");
        }
        return value instanceof Duration duration
                ? DurationFormatterUtils.print(duration, DurationFormat.Style.COMPOSITE)
                : value.toString();
    }
}
