package org.springframework.sample;

import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Seen;

/** A listener whose package is no reason to pass it over. */
public record InSpringsPackage(Seen seen) {

    @QueueListener("springs-package")
    void on(String queue) {
        seen.add(queue, queue);
    }
}
