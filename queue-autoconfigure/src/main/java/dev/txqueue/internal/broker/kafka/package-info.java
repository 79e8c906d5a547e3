/** Kafka's publisher and feed. Nothing else loads Kafka's client. */
@NullMarked
package dev.txqueue.internal.broker.kafka;

import org.jspecify.annotations.NullMarked;
