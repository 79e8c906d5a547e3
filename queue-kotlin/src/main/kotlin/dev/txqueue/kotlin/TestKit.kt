// These need queue-test.
package dev.txqueue.kotlin

import dev.txqueue.test.SentMessage
import dev.txqueue.test.SentMessageAssert
import dev.txqueue.test.SentMessages
import dev.txqueue.test.SentMessagesAssert
import dev.txqueue.test.SentSignal
import org.assertj.core.api.ObjectAssert

/** The payloads of this type that were sent to a queue or topic. */
inline fun <reified T : Any> SentMessages.sent(destination: String): List<T> = sent(destination, classOf<T>())

/** Checks that a [T] was sent. */
inline fun <reified T : Any> SentMessagesAssert.hasSent(destination: String): SentMessageAssert =
    hasSent(destination, T::class.java)

/** The payload, read as a [T]. */
inline fun <reified T : Any> SentMessage.payload(): T = payload(classOf<T>())

/** The payload, read as a [T]. */
inline fun <reified T : Any> SentSignal.payload(): T = payload(classOf<T>())

/** Goes on to the payload, read as a [T]. */
inline fun <reified T : Any> SentMessageAssert.payload(): ObjectAssert<T> = payload(classOf<T>())
