/** Sends queues on to Kafka and RabbitMQ, and fills queues from them. Only a broker's own classes load its client. */
@NullMarked
package dev.txqueue.internal.relay;

import org.jspecify.annotations.NullMarked;
