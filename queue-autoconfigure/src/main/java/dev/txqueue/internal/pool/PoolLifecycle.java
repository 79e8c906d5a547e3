package dev.txqueue.internal.pool;

import dev.txqueue.internal.jdbc.Wakeups;
import java.util.function.BooleanSupplier;
import org.springframework.context.SmartLifecycle;

/** Lets go of every connection while the application is stopped, as a CRaC checkpoint demands. */
public final class PoolLifecycle implements SmartLifecycle {

    private final PrivatePools pools;
    private final Wakeups wakeups;
    private final BooleanSupplier closing;
    private volatile boolean running = true;

    /** @param closing whether a stop is the application's last, after which its beans' destroy methods may still send */
    public PoolLifecycle(PrivatePools pools, Wakeups wakeups, BooleanSupplier closing) {
        this.pools = pools;
        this.wakeups = wakeups;
        this.closing = closing;
    }

    @Override
    public void start() {
        pools.resume();
        wakeups.setPaused(false);
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        if (!closing.getAsBoolean()) {
            wakeups.setPaused(true);
            pools.pause();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return Integer.MIN_VALUE;
    }
}
