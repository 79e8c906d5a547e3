package dev.txqueue.autoconfigure;

import dev.txqueue.TxQueueSetupException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Shows a {@link TxQueueSetupException} as a problem and its fix, in place of a stack trace. */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class TxQueueFailureAnalyzer extends AbstractFailureAnalyzer<TxQueueSetupException> {

    @Override
    protected FailureAnalysis analyze(Throwable failure, TxQueueSetupException cause) {
        return new FailureAnalysis(cause.problem(), cause.fix(), cause);
    }
}
