/** Kafka's publisher and reader. Nothing else loads Kafka's client. */
@NullMarked
package dev.txqueue.internal.broker.kafka;

import org.jspecify.annotations.NullMarked;
