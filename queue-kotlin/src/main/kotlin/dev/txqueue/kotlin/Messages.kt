package dev.txqueue.kotlin

import dev.txqueue.Delivery
import dev.txqueue.Destination
import dev.txqueue.Lease
import java.time.Duration
import java.util.concurrent.CompletableFuture

/** Sends a request, whose reply is read as a [T]. */
inline fun <reified T : Any> Destination.request(payload: Any, timeout: Duration): CompletableFuture<T> =
    request(payload, classOf<T>(), timeout)

/** The last checkpoint, or null if there is none. */
inline fun <reified T : Any> Delivery.lastCheckpoint(): T? = lastCheckpoint(classOf<T>()).orElse(null)

/** The payload, read as a [T]. */
inline fun <reified T : Any> Lease.payload(): T = payload(classOf<T>())
