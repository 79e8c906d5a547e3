package dev.txqueue.brokers;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.LoggerFactory;

/** What is logged from now on. Open it after the applications have started, since each start resets the logging. */
final class LogLines extends AppenderBase<ILoggingEvent> implements AutoCloseable {

    private final Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    private final Logger own = (Logger) LoggerFactory.getLogger("dev.txqueue.internal");
    private final Queue<ILoggingEvent> events = new ConcurrentLinkedQueue<>();

    LogLines() {
        start();
        root.addAppender(this);
        own.setLevel(Level.DEBUG);
    }

    List<String> warnings() {
        return events.stream()
                .filter(event -> event.getLevel().isGreaterOrEqual(Level.WARN))
                .filter(event -> event.getLoggerName().startsWith("dev.txqueue"))
                .map(ILoggingEvent::getFormattedMessage)
                .toList();
    }

    /** Waits until a relay or inbox has failed so many times. */
    void awaitFailures(int count) {
        Services.await()
                .until(() -> count
                        <= events.stream()
                                .filter(event -> event.getMessage().startsWith("The failure of TxQueue's"))
                                .count());
    }

    @Override
    protected void append(ILoggingEvent event) {
        events.add(event);
    }

    @Override
    public void close() {
        own.setLevel(null);
        root.detachAppender(this);
    }
}
