/** RabbitMQ's publisher and reader. Nothing else loads RabbitMQ's client. */
@NullMarked
package dev.txqueue.internal.broker.rabbit;

import org.jspecify.annotations.NullMarked;
