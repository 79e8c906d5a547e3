// A member wins over an extension, so `step("a") { 1 }` is the step without a result. Name the type: `step<Int>`.
package dev.txqueue.kotlin

import dev.txqueue.CallResult
import dev.txqueue.Destination
import dev.txqueue.Workflow
import java.time.Duration
import java.util.concurrent.Callable

/** A step with a result, as in `step<Charge>("charge") { … }`. */
inline fun <reified T> Workflow.step(name: String, noinline work: () -> T): T =
    step<T>(name, classOf<T>(), Callable(work))

/** A transactional step with a result. */
inline fun <reified T> Workflow.transactionalStep(name: String, noinline work: () -> T): T =
    transactionalStep<T>(name, classOf<T>(), Callable(work))

/** Takes a signal, or waits for one. */
inline fun <reified T : Any> Workflow.awaitSignal(name: String): T = awaitSignal(name, classOf<T>())

/** Takes a signal, or is null if none was sent in time. */
inline fun <reified T : Any> Workflow.awaitSignal(name: String, timeout: Duration): T? =
    awaitSignal(name, classOf<T>(), timeout).orElse(null)

/** Sends a message, and waits for what its listener returns. */
inline fun <reified T> Workflow.call(name: String, queue: Destination, payload: Any): T =
    call<T>(name, queue, payload, classOf<T>())

/** Sends a message for each payload, and waits for the end of all. */
inline fun <reified T : Any> Workflow.callAll(name: String, queue: Destination, payloads: List<Any>): List<CallResult<T>> =
    callAll(name, queue, payloads, classOf<T>())
