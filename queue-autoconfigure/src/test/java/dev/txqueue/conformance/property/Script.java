package dev.txqueue.conformance.property;

import dev.txqueue.Destination;
import dev.txqueue.Priority;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is to happen to one message.
 *
 * @param delay for a debounced message, its quiet period
 * @param steps what the listener does in each delivery, in turn
 * @param discard whether the operator discards its dead letter, instead of redriving it
 */
record Script(
        int number,
        String queue,
        @Nullable String key,
        @Nullable String group,
        @Nullable String debounceKey,
        Priority priority,
        Duration delay,
        @Nullable Duration ttl,
        List<Step> steps,
        boolean discard,
        Cancel cancel) {

    static final List<String> QUEUES = List.of("plain", "transactional", "batch");

    /** Only a cancel ends a message with this delay, and until then it holds back its key. */
    static final Duration FAR_OFF = Duration.ofHours(1);

    enum Step {
        SUCCEED,
        FAIL,
        RETRY_LATER,
        REJECT
    }

    enum Cancel {
        NONE,
        BY_KEY,
        BY_KEY_ROLLED_BACK,
        BY_ID
    }

    static Script random(int number, Random random) {
        String queue = QUEUES.get(random.nextInt(QUEUES.size()));
        if (random.nextInt(5) == 0) {
            return debounced(number, queue, random);
        }
        int kind = random.nextInt(10);
        Cancel cancel = random.nextInt(5) == 0 ? anyOf(Cancel.values(), random) : Cancel.NONE;
        boolean surelyCancelled = cancel == Cancel.BY_KEY || cancel == Cancel.BY_ID;
        Duration delay = surelyCancelled && random.nextBoolean()
                ? FAR_OFF
                : Duration.ofMillis(random.nextInt(5) == 0 ? random.nextInt(150) : 0);
        // After a cancel by id of a running message, nobody could tell whether it ended cancelled or expired.
        boolean perishable = cancel != Cancel.BY_ID && random.nextInt(6) == 0;
        return new Script(
                number,
                queue,
                kind < 5 ? "key-" + random.nextInt(6) : null,
                kind >= 5 && kind < 8 ? "group-" + random.nextInt(2) : null,
                null,
                anyOf(Priority.values(), random),
                delay,
                perishable ? Duration.ofMillis(1L << random.nextInt(13)) : null,
                steps(random),
                random.nextInt(3) == 0,
                cancel);
    }

    /** A key is soon left behind, so that no later run hides a lost send. It is never cancelled and cannot expire. */
    private static Script debounced(int number, String queue, Random random) {
        return new Script(
                number,
                queue,
                null,
                null,
                "debounce-" + number / 60,
                anyOf(Priority.values(), random),
                Duration.ofMillis(random.nextBoolean() ? 0 : random.nextInt(80)),
                null,
                steps(random),
                random.nextInt(3) == 0,
                Cancel.NONE);
    }

    private static List<Step> steps(Random random) {
        List<Step> steps = new ArrayList<>();
        if (random.nextInt(4) == 0) {
            Stream.generate(() -> anyOf(Step.values(), random))
                    .takeWhile(step -> step != Step.SUCCEED)
                    .limit(4)
                    .forEach(steps::add);
        }
        steps.add(Step.SUCCEED);
        return steps;
    }

    private static <T> T anyOf(T[] choices, Random random) {
        return choices[random.nextInt(choices.length)];
    }

    Destination options(Destination queue) {
        Destination to = queue.priority(priority);
        if (debounceKey != null) {
            return to.debounce(debounceKey, delay, FAR_OFF);
        }
        to = delay.isZero() ? to : to.delay(delay);
        to = ttl == null ? to : to.ttl(ttl);
        to = key == null ? to : to.orderingKey(key);
        to = group == null ? to : to.group(group);
        return cancel == Cancel.NONE ? to : to.dedupKey(dedupKey());
    }

    String payload() {
        return Integer.toString(number);
    }

    String dedupKey() {
        return "message-" + number;
    }
}
