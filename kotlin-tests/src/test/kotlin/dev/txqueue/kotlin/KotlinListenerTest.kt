package dev.txqueue.kotlin

import dev.txqueue.DeadLetterException
import dev.txqueue.Outbox
import dev.txqueue.QueueAdmin
import dev.txqueue.QueueListener
import dev.txqueue.TxQueueSetupException
import java.time.Duration
import java.util.concurrent.CopyOnWriteArrayList
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.Job
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.awaitility.Awaitility
import org.junit.jupiter.api.AfterAll
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.TestInstance
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.CsvSource
import org.springframework.boot.SpringApplication
import org.springframework.boot.autoconfigure.EnableAutoConfiguration
import org.springframework.messaging.handler.annotation.Header
import org.springframework.transaction.annotation.Transactional

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class KotlinListenerTest {

    private val patience = Duration.ofMinutes(1)
    private val context = start(Listeners::class.java)
    private val outbox = context.getBean(Outbox::class.java)
    private val admin = context.getBean(QueueAdmin::class.java)
    private val listeners = context.getBean(Listeners::class.java)

    @AfterAll
    fun stop() = context.close()

    @Test
    fun aSuspendFunctionKeepsItsLeaseAndItsFailureIsTheDeliverys() {
        outbox.send("suspended", Order("tea"))
        await { listeners.seen.contains("waiting") }
        assertThat(admin.stats("suspended").running()).isOne()

        listeners.gate.complete(Unit)

        await { admin.deadLetters("suspended", 1).isNotEmpty() }
        assertThat(admin.deadLetters("suspended", 1)[0].lastError()).contains("no tea")
    }

    @Test
    fun itGetsDefaultValuesAndItsResultIsTheReply() {
        assertThat(outbox.queue("replies").request(Order("tea"), String::class.java, patience).get())
            .isEqualTo("1 tea for anyone in null")
    }

    @Test
    fun batchesAndSealedHierarchiesReachIt() {
        outbox.queue("batches").sendAll(listOf(Card("visa"), Cash(5)))

        await { listeners.seen.containsAll(listOf(Card("visa"), Cash(5))) }
        await { admin.stats("batches").let { it.running() + it.ready() + it.scheduled() + it.dead() == 0L } }
    }

    @ParameterizedTest
    @CsvSource(
        "Launches, returns a Job",
        "Flows, returns a Flow",
        "SuspendsInATransaction, is @Transactional and asynchronous",
        "DefaultsAHeader, a Kotlin default value")
    fun whatCannotWorkStopsStartUp(name: String, problem: String) {
        assertThatThrownBy { start(Class.forName(javaClass.name + "$" + name)).close() }
            .isInstanceOf(TxQueueSetupException::class.java)
            .hasMessageContainingAll("$name.on", problem)
    }

    private fun start(listener: Class<*>) = SpringApplication.run(
        arrayOf(Application::class.java, listener), arrayOf("--spring.main.banner-mode=off", "--logging.level.root=off"))

    private fun await(condition: () -> Boolean) = Awaitility.await().atMost(patience).until(condition)

    @EnableAutoConfiguration
    class Application

    data class Order(val product: String, val count: Int = 1)

    sealed interface Payment

    data class Card(val brand: String) : Payment

    data class Cash(val cents: Int) : Payment

    class Listeners {
        val seen = CopyOnWriteArrayList<Any>()
        val gate = CompletableDeferred<Unit>()

        @QueueListener("suspended")
        suspend fun refuse(order: Order) {
            seen.add("waiting")
            gate.await()
            throw DeadLetterException("no ${order.product}")
        }

        @QueueListener("replies")
        suspend fun reply(order: Order, @Header tenant: String = "anyone", @Header region: String?): String {
            yield()
            return "${order.count} ${order.product} for $tenant in $region"
        }

        @QueueListener("batches", batchSize = 10)
        suspend fun take(payments: List<Payment>) {
            yield()
            seen.addAll(payments)
        }
    }

    class Launches {
        @QueueListener("q")
        fun on(order: Order): Job = Job()
    }

    class Flows {
        @QueueListener("q")
        suspend fun on(order: Order): Flow<Order> = flowOf(order)
    }

    open class SuspendsInATransaction {
        @Transactional
        @QueueListener("q")
        open suspend fun on(order: Order) = yield()
    }

    class DefaultsAHeader {
        @QueueListener("q")
        fun on(order: Order, @Header tenant: String = "anyone") {}
    }
}
