/** RabbitMQ's publisher and feed. Nothing else loads RabbitMQ's client. */
@NullMarked
package dev.txqueue.internal.broker.rabbit;

import org.jspecify.annotations.NullMarked;
