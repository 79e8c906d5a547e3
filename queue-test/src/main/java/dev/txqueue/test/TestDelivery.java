package dev.txqueue.test;

import dev.txqueue.Delivery;
import dev.txqueue.DeliveryStoppedException;
import dev.txqueue.Limits;
import dev.txqueue.PayloadCodec;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.payload.Headers;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** A {@link Delivery} for calling a listener directly. It keeps what the listener reports. */
public final class TestDelivery implements Delivery {

    /** One call of {@link #progress(long, long)}. */
    public record Progress(long done, long total) {}

    private final String queue;
    private final Codecs codecs;
    private final List<String> logLines = new CopyOnWriteArrayList<>();
    private final List<Progress> progress = new CopyOnWriteArrayList<>();
    private long id = 1;
    private @Nullable String type;
    private @Nullable String orderingKey;
    private Map<String, String> headers = Map.of();
    private Instant enqueuedAt = Instant.now();
    private @Nullable Instant scheduledAt;
    private int attempt = 1;
    private boolean redelivered;
    private volatile @Nullable Encoded checkpoint;
    private volatile DeliveryStoppedException.@Nullable Reason stopReason;

    /** The first delivery of message 1 of this queue. */
    public TestDelivery(String queue) {
        this(queue, RecordingOutbox.jsonCodec());
    }

    /** @param codec what writes the checkpoints */
    public TestDelivery(String queue, PayloadCodec codec) {
        this.queue = Limits.destination("The queue's name", queue);
        this.codecs = RecordingOutbox.codecsOf(codec);
    }

    public TestDelivery withId(long id) {
        this.id = id;
        return this;
    }

    public TestDelivery withType(String type) {
        this.type = Limits.name("The type name", type);
        return this;
    }

    public TestDelivery withOrderingKey(String key) {
        this.orderingKey = Limits.key("orderingKey", key);
        return this;
    }

    public TestDelivery withHeader(String name, String value) {
        this.headers = Headers.with(headers, name, value);
        return this;
    }

    public TestDelivery withEnqueuedAt(Instant time) {
        this.enqueuedAt = time;
        return this;
    }

    /** As a schedule's tick. */
    public TestDelivery withScheduledAt(Instant time) {
        this.scheduledAt = time;
        return this;
    }

    /** An attempt after the first is also a redelivery. */
    public TestDelivery withAttempt(int attempt) {
        Assert.isTrue(attempt >= 1, () -> "Attempts count from 1, but this is " + attempt);
        this.attempt = attempt;
        return this;
    }

    /** As after a crash, which spends no attempt. */
    public TestDelivery redelivered() {
        this.redelivered = true;
        return this;
    }

    /** As if an earlier delivery had saved this state. */
    public TestDelivery withCheckpoint(Object state) {
        checkpoint(state);
        return redelivered();
    }

    /** Makes {@link #throwIfStopped} throw from now on. */
    public TestDelivery stop(DeliveryStoppedException.Reason reason) {
        this.stopReason = reason;
        return this;
    }

    public List<String> logLines() {
        return List.copyOf(logLines);
    }

    public List<Progress> reportedProgress() {
        return List.copyOf(progress);
    }

    @Override
    public long id() {
        return id;
    }

    @Override
    public String queue() {
        return queue;
    }

    @Override
    public @Nullable String type() {
        return type;
    }

    @Override
    public @Nullable String orderingKey() {
        return orderingKey;
    }

    @Override
    public Map<String, String> headers() {
        return headers;
    }

    @Override
    public Instant enqueuedAt() {
        return enqueuedAt;
    }

    @Override
    public @Nullable Instant scheduledAt() {
        return scheduledAt;
    }

    @Override
    public int attempt() {
        return attempt;
    }

    @Override
    public boolean isRedelivered() {
        return redelivered || attempt > 1;
    }

    @Override
    public void log(String line) {
        checkHeld();
        logLines.add(String.valueOf(line));
    }

    @Override
    public void progress(long done, long total) {
        Assert.isTrue(done >= 0 && total >= 0, () -> "Progress must not be negative, but is " + done + " of " + total);
        checkHeld();
        progress.add(new Progress(done, total));
    }

    @Override
    public void checkpoint(Object state) {
        Encoded encoded = codecs.encode("The checkpoint", state);
        checkHeld();
        checkpoint = encoded;
    }

    @Override
    public <T> Optional<T> lastCheckpoint(Class<T> stateType) {
        return Optional.ofNullable(checkpoint).flatMap(saved -> Optional.ofNullable(codecs.decodeAs(saved, stateType)));
    }

    @Override
    public void throwIfStopped() {
        DeliveryStoppedException.Reason reason = stopReason;
        if (reason != null) {
            throw new DeliveryStoppedException(reason);
        }
    }

    /** After a cancel or at a shutdown, a listener still holds its lease and may write. */
    private void checkHeld() {
        if (stopReason == DeliveryStoppedException.Reason.LEASE_LOST
                || stopReason == DeliveryStoppedException.Reason.TIMEOUT) {
            throwIfStopped();
        }
    }
}
