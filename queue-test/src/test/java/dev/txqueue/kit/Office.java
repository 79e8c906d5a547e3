package dev.txqueue.kit;

import dev.txqueue.DeadLetter;
import dev.txqueue.DeadLetterListener;
import dev.txqueue.Delivery;
import dev.txqueue.DeliveryInterceptor;
import dev.txqueue.Outbox;
import dev.txqueue.OutgoingMessage;
import dev.txqueue.QueueListener;
import dev.txqueue.RetryAfterException;
import dev.txqueue.RetryLaterException;
import dev.txqueue.SendInterceptor;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** One listener of each kind. Each tells the diary of its calls. */
class Office {

    sealed interface Work {}

    /** The text says how the listener behaves. */
    record Write(String line) implements Work {}

    record Shred(String line) implements Work {}

    /** The calls, which no rollback undoes. */
    static final class Diary implements SendInterceptor, DeliveryInterceptor {

        final List<String> calls = new CopyOnWriteArrayList<>();
        /** Apart from the calls, since any test may advance past midnight. */
        final AtomicInteger ticks = new AtomicInteger();

        final List<String> intercepted = new CopyOnWriteArrayList<>();

        @Override
        public void beforeSend(OutgoingMessage message) {
            message.header("tenant", "acme");
        }

        @Override
        public void around(Delivery delivery, Invocation invocation) throws Throwable {
            intercepted.add(delivery.headers().get("tenant") + " on "
                    + Thread.currentThread().getName());
            invocation.proceed();
        }
    }

    private final JdbcClient jdbc;
    private final Outbox outbox;
    private final TransactionTemplate transaction;
    private final List<String> calls;
    private final AtomicInteger ticks;

    Office(JdbcClient jdbc, Outbox outbox, PlatformTransactionManager manager, Diary diary) {
        this.jdbc = jdbc;
        this.outbox = outbox;
        this.transaction = new TransactionTemplate(manager);
        this.calls = diary.calls;
        this.ticks = diary.ticks;
    }

    @QueueListener(value = "notes", topic = "office")
    @Transactional
    public void write(Write work, Delivery delivery) throws IOException {
        calls.add(work.line());
        insert(work.line());
        outbox.send("copies", work);
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                outbox.send("committed", work);
            }
        });
        if (work.line().startsWith("bad") || (work.line().startsWith("flaky") && delivery.attempt() == 1)) {
            throw new IOException("No ink for " + work.line());
        }
    }

    @QueueListener("notes")
    public void shred(Shred work) {
        calls.add("shred " + work.line());
        jdbc.sql("DELETE FROM note WHERE line = ?").param(work.line()).update();
    }

    @DeadLetterListener("notes")
    public void gaveUp(Write work, DeadLetter letter) {
        calls.add("gave up on " + work.line() + " after " + letter.attempts());
    }

    @QueueListener("plain")
    public void withoutTransaction(String line) {
        insert(line);
        transaction.executeWithoutResult(status -> {
            insert(line + " again");
            throw new IllegalStateException("The service failed");
        });
    }

    @QueueListener(value = "batches", batchSize = 3)
    @Transactional
    public void batch(List<String> lines) {
        calls.add(lines.toString());
        lines.forEach(this::insert);
    }

    @QueueListener("long")
    @Transactional
    public void resume(String name, Delivery delivery) {
        int done = delivery.lastCheckpoint(Integer.class).orElse(0);
        calls.add(name + " from " + done);
        delivery.checkpoint(done + 1);
        if (done == 0) {
            throw new RetryLaterException(Duration.ofHours(1));
        }
    }

    @QueueListener("async")
    public CompletableFuture<Void> elsewhere(String line, Delivery delivery) {
        return CompletableFuture.runAsync(() -> {
            delivery.progress(1, 1);
            outbox.send("notes", new Write(line));
        });
    }

    @QueueListener("impatient")
    public void failAtOnce(String line) {
        calls.add(line);
        throw new IllegalStateException("Not yet");
    }

    @QueueListener(value = "picky", noRetryFor = IllegalArgumentException.class)
    public void refuse(String line, Delivery delivery) {
        if (line.equals("malformed")) {
            throw new NumberFormatException(line);
        }
        if (delivery.attempt() == 1) {
            throw new RetryAfterException(Duration.ofHours(3), new IOException("Too many requests"));
        }
    }

    @QueueListener("hanging")
    public void hang(String line) throws InterruptedException {
        new CountDownLatch(1).await();
    }

    @QueueListener("echo")
    public void feedItself(String line) {
        outbox.send("echo", line);
    }

    @QueueListener("lengths")
    public int length(String line) {
        return line.length();
    }

    @QueueListener(value = "daily", cron = "0 0 0 * * *")
    public void daily() {
        ticks.incrementAndGet();
    }

    private void insert(String line) {
        jdbc.sql("INSERT INTO note (line) VALUES (?)").param(line).update();
    }
}
