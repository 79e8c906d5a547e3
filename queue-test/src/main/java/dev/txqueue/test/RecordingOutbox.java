package dev.txqueue.test;

import dev.txqueue.CancelResult;
import dev.txqueue.Destination;
import dev.txqueue.JsonPayloadCodec;
import dev.txqueue.Limits;
import dev.txqueue.Outbox;
import dev.txqueue.PayloadCodec;
import dev.txqueue.Recurrence;
import dev.txqueue.RequestFailedException;
import dev.txqueue.SendResult;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.message.NewMessage;
import dev.txqueue.internal.message.SendOptions;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.send.DefaultDestination;
import dev.txqueue.internal.send.Dispatcher;
import dev.txqueue.internal.send.Draft;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.util.unit.DataSize;
import tools.jackson.databind.json.JsonMapper;

/**
 * An {@link Outbox} for tests with no Spring and no database. It refuses the input that the real one refuses, encodes
 * each payload, and honours dedup keys. It knows nothing of transactions, and delivers nothing.
 */
public final class RecordingOutbox implements Outbox, SentMessages {

    private static final long USUAL_MAX_PAYLOAD = DataSize.ofMegabytes(8).toBytes();

    private final Codecs codecs;
    private final Dispatcher recorder = new Recorder();
    private final List<SentMessage> sent = new ArrayList<>();
    private final Map<String, Function<SentMessage, ?>> answers = new ConcurrentHashMap<>();
    private final List<SentSignal> signals = new ArrayList<>();

    private final Map<List<String>, RecordedSchedule> schedules = new LinkedHashMap<>();
    private long lastId;

    /** Writes JSON with the Jackson modules on the class path. */
    public RecordingOutbox() {
        this(jsonCodec());
    }

    public RecordingOutbox(PayloadCodec codec) {
        this.codecs = codecsOf(codec);
    }

    @Override
    public Destination queue(String name) {
        return DefaultDestination.queue(recorder, name);
    }

    @Override
    public Destination topic(String name) {
        return DefaultDestination.topic(recorder, name);
    }

    @Override
    public synchronized CancelResult cancel(String queue, String dedupKey) {
        Limits.destination("The queue's name", queue);
        Limits.key("dedupKey", dedupKey);
        boolean found = sent.removeIf(message -> message.destination().equals(queue)
                && !message.isTopic()
                && (dedupKey.equals(message.options().dedupKey())
                        || dedupKey.equals(message.options().debounceKey())));
        return found ? CancelResult.CANCELLED : CancelResult.NOT_FOUND;
    }

    /** As the real one does, it returns false and keeps nothing unless a message has been sent with the key. */
    @Override
    public synchronized boolean signal(String queue, String dedupKey, String name, Object payload) {
        SentSignal signal = new SentSignal(
                Limits.destination("The queue's name", queue),
                Limits.key("dedupKey", dedupKey),
                Limits.name("The signal's name", name),
                new StoredPayload(codecs, null, null, codecs.encode("The signal", payload)));
        return withKey(queue, false, dedupKey).isPresent() && signals.add(signal);
    }

    /** The signals that found their workflow, in sending order. */
    public synchronized List<SentSignal> signals() {
        return List.copyOf(signals);
    }

    @Override
    public synchronized boolean unschedule(String destination, String name) {
        return schedules.remove(
                        List.of(Limits.destination("The destination's name", destination), Limits.scheduleName(name)))
                != null;
    }

    /** The schedules that have been made and not removed. They never tick. */
    public synchronized List<RecordedSchedule> schedules() {
        return List.copyOf(schedules.values());
    }

    /**
     * Answers the queue's requests at once. If the function throws, the request fails as a dead letter would make it.
     * A request to any other queue times out.
     */
    public RecordingOutbox answer(String queue, Function<SentMessage, ?> reply) {
        answers.put(Limits.destination("The queue's name", queue), reply);
        return this;
    }

    @Override
    public synchronized List<SentMessage> sent() {
        return List.copyOf(sent);
    }

    static PayloadCodec jsonCodec() {
        return new JsonPayloadCodec(JsonMapper.builder().findAndAddModules().build());
    }

    static Codecs codecsOf(PayloadCodec codec) {
        return new Codecs(codec, List.of(codec), USUAL_MAX_PAYLOAD);
    }

    private Optional<SentMessage> withKey(String destination, boolean topic, String dedupKey) {
        return sent.stream()
                .filter(message -> message.destination().equals(destination) && message.isTopic() == topic)
                .filter(message -> dedupKey.equals(message.options().dedupKey()))
                .findFirst();
    }

    private synchronized SentMessage encode(Draft draft) {
        NewMessage message = draft.encode(codecs);
        SendOptions options = message.options();
        long now = Micros.of(Instant.now());
        return new SentMessage(
                ++lastId,
                message.destination(),
                message.toTopic(),
                new StoredPayload(
                        codecs,
                        message.content().type(),
                        message.content().sourceType(),
                        message.content().payload()),
                draft.headers(),
                new SentMessage.Options(
                        Micros.toDuration(Math.max(0, options.dueAt(now) - now)),
                        options.ttl(),
                        options.priority(),
                        options.orderingKey(),
                        options.group(),
                        options.dedupKey(),
                        options.debounceKey(),
                        options.longestWait()));
    }

    private synchronized SendResult keep(SentMessage message) {
        Optional<SentMessage> original = Optional.ofNullable(message.options().dedupKey())
                .flatMap(key -> withKey(message.destination(), message.isTopic(), key));
        if (original.isEmpty()) {
            sent.add(message);
        }
        return new SendResult(original.orElse(message).id(), original.isPresent());
    }

    private final class Recorder implements Dispatcher {

        @Override
        public List<SendResult> send(String destination, int count, Supplier<Stream<Draft>> drafts) {
            // All or none: every payload is encoded before the first is kept.
            List<SentMessage> messages =
                    drafts.get().map(RecordingOutbox.this::encode).toList();
            return messages.stream().map(RecordingOutbox.this::keep).toList();
        }

        @Override
        public void schedule(String name, Recurrence recurrence, Draft tick) {
            synchronized (RecordingOutbox.this) {
                schedules.put(List.of(tick.destination(), name), new RecordedSchedule(name, recurrence, encode(tick)));
            }
        }

        @Override
        @SuppressWarnings("NullAway") // a listener that returns nothing replies with null
        public <T> CompletableFuture<T> request(Draft draft, Class<T> replyType, Duration timeout) {
            SentMessage request = encode(draft);
            keep(request);
            Function<SentMessage, ?> answer = answers.get(draft.destination());
            if (answer == null) {
                return new CompletableFuture<T>().orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS);
            }
            try {
                Object reply = answer.apply(request);
                return CompletableFuture.completedFuture(
                        reply == null ? null : codecs.decodeAs(codecs.encode("The reply", reply), replyType));
            } catch (RuntimeException e) {
                return CompletableFuture.failedFuture(
                        new RequestFailedException("Request " + request.id() + " failed: " + e));
            }
        }
    }
}
