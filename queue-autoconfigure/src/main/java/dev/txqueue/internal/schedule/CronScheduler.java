package dev.txqueue.internal.schedule;

import dev.txqueue.internal.Store;
import dev.txqueue.internal.loop.Loop;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/** Runs the tickers of this node's schedules while the application runs. */
public final class CronScheduler implements SmartLifecycle {

    private static final Duration PATIENCE_AT_STOP = Duration.ofSeconds(2);

    private final Store store;

    private final Supplier<List<CronSchedule>> schedules;
    private @Nullable Run run;

    public CronScheduler(Store store, Supplier<List<CronSchedule>> schedules) {
        this.store = store;

        this.schedules = schedules;
    }

    @Override
    public synchronized void start() {
        List<CronSchedule> declared = schedules.get();
        if (run == null && !declared.isEmpty()) {
            run = new Run(declared);
            run.loop.start();
        }
    }

    @Override
    public synchronized void stop() {
        if (run != null) {
            run.stop();
            run = null;
        }
    }

    @Override
    public synchronized boolean isRunning() {
        return run != null;
    }

    private final class Run {

        private final Loop loop = new Loop("cron", this::step);
        private final Map<Ticker, Long> nextRuns = new LinkedHashMap<>();
        private volatile boolean stopping;

        Run(List<CronSchedule> declared) {
            declared.forEach(schedule -> nextRuns.put(new Ticker(store, schedule), System.nanoTime()));
        }

        void stop() {
            stopping = true;
            loop.wake();
            try {
                loop.join(PATIENCE_AT_STOP);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            loop.stop();
        }

        private long step() {
            if (stopping) {
                loop.stop();
                nextRuns.keySet().forEach(ticker -> store.side().change(ticker::withdraw));
                return 0;
            }
            long wait = Loop.UNTIL_WOKEN;
            for (Map.Entry<Ticker, Long> next : nextRuns.entrySet()) {
                if (System.nanoTime() - next.getValue() >= 0) {
                    long micros = store.side().transact(next.getKey()::tick);
                    next.setValue(System.nanoTime() + TimeUnit.MICROSECONDS.toNanos(micros));
                }
                wait = Math.min(wait, next.getValue() - System.nanoTime());
            }
            return wait;
        }
    }
}
