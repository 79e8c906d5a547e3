package dev.txqueue.internal.listener;

import dev.txqueue.Workflow;
import java.util.stream.Stream;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;

/** What a listener that takes a {@link Workflow} must not be. */
final class WorkflowDeclaration {

    private static final String RETRYABLE = "org.springframework.resilience.annotation.Retryable";

    private WorkflowDeclaration() {}

    static void check(ListenerMethod listener) {
        if (listener.isBatch()) {
            throw listener.refused(
                    "takes a Workflow and has a batchSize, but a workflow is one message", "Remove the batchSize");
        }
        if (listener.deadLettersOf() != null) {
            throw listener.refused(
                    "takes a Workflow, which a @DeadLetterListener cannot",
                    "Have it send a message to a workflow's queue");
        }
        if (Completion.isAsynchronous(listener)) {
            throw listener.refused(
                    "takes a Workflow and is asynchronous (@Async, suspend, a CompletionStage or a Mono), so a wait could not unwind it",
                    "Return a plain value, and block inside steps");
        }
        if (new AnnotationTransactionAttributeSource(false)
                        .getTransactionAttribute(listener.method(), listener.beanType())
                != null) {
            throw listener.refused(
                    "takes a Workflow and is @Transactional, but each of its steps commits by itself",
                    "Remove @Transactional from the method and its class, and use transactionalStep");
        }
        if (Stream.of(listener.method(), listener.beanType())
                .anyMatch(it -> AnnotatedElementUtils.isAnnotated(it, RETRYABLE))) {
            throw listener.refused(
                    "takes a Workflow and is @Retryable, which would repeat its steps within one run",
                    "Remove @Retryable: the queue retries each step");
        }
    }
}
