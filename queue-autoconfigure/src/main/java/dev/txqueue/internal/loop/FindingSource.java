package dev.txqueue.internal.loop;

import dev.txqueue.Finding;
import java.util.stream.Stream;

/** A bean that can tell the health check of trouble on this node. */
@FunctionalInterface
public interface FindingSource {

    /** Must not wait. */
    Stream<Finding> findings();
}
