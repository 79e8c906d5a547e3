package dev.txqueue.kotlin

import dev.txqueue.DeadLetterException
import dev.txqueue.Delivery
import dev.txqueue.Outbox
import dev.txqueue.QueueAdmin
import dev.txqueue.QueueListener
import dev.txqueue.QueueReceiver
import dev.txqueue.TxQueueSetupException
import dev.txqueue.Workflow
import dev.txqueue.test.RecordingOutbox
import java.time.Duration
import java.util.concurrent.CompletableFuture
import java.util.concurrent.CopyOnWriteArrayList
import java.util.concurrent.TimeUnit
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
import org.springframework.beans.factory.ObjectProvider
import org.springframework.boot.SpringApplication
import org.springframework.boot.autoconfigure.EnableAutoConfiguration
import org.springframework.messaging.handler.annotation.Header
import org.springframework.transaction.annotation.Transactional

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class KotlinListenerTest {

    private val patience = Duration.ofMinutes(1)
    private val context = start(Listeners::class.java, Signatures::class.java, Checkout::class.java)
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
        assertThat(outbox.queue("replies").request<String>(Order("tea"), patience).get())
            .isEqualTo("1 tea for anyone in null")
    }

    @Test
    fun batchesAndSealedHierarchiesReachIt() {
        outbox.queue("batches").sendAll(listOf(Card("visa"), Cash(5)))

        await { listeners.seen.containsAll(listOf(Card("visa"), Cash(5))) }
        await { admin.stats("batches").let { it.running() + it.ready() + it.scheduled() + it.dead() == 0L } }
    }

    @Test
    fun aPlainFunctionGetsItsDefaultsBehindAProxyToo() {
        assertThat(ask("defaults", mapOf("product" to "tea"))).isEqualTo("1 tea for anyone, 3 times, in null")
        assertThat(ask("defaults", Order("tea", 2), "tenant" to "ada", "times" to "4", "region" to "eu"))
            .isEqualTo("2 tea for ada, 4 times, in eu")
    }

    @ParameterizedTest
    @CsvSource("values", "suspended-values")
    fun valueClassesArePayloadsHeadersAndReplies(queue: String) {
        val destination = outbox.queue(queue).header("tenant", "ada")

        assertThat(destination.request<Tenant>(OrderId(7), patience).get()).isEqualTo(Tenant("7 ada null"))
        assertThat(destination.header("after", "6").request<Tenant>(OrderId(7), patience).get())
            .isEqualTo(Tenant("7 ada 6"))
    }

    @Test
    fun aHeaderThatItsValueClassRefusesMakesADeadLetter() {
        outbox.queue("values").header("tenant", " ").send(OrderId(1))

        await { admin.deadLetters("values", 1).isNotEmpty() }
        assertThat(admin.deadLetters("values", 1)[0].lastError()).contains("'tenant' is not a Tenant")
    }

    @Test
    fun objectsUnitAndNestedValueClassesComeBack() {
        assertThat(ask("shipments", Shipment.Collected)).isEqualTo("collected")
        assertThat(ask("shipments", Shipment.Posted(OrderId(7), null))).isEqualTo("posted 7 null")
        assertThat(ask("units", Unit)).isEqualTo("kotlin.Unit")
    }

    @ParameterizedTest
    @CsvSource("silent", "suspended-silent")
    fun aFunctionThatReturnsUnitHasNoReply(queue: String) {
        assertThat(outbox.queue(queue).request<Any>(Order("tea"), patience).get()).isNull()
    }

    @Test
    fun aWorkflowNamesItsTypesAsTypeArguments() {
        outbox.queue("checkout").dedupKey("7").send(OrderId(7))
        outbox.signal("checkout", "7", "paid", Card("visa"))

        assertThat(context.getBean(Checkout::class.java).result.get(1, TimeUnit.MINUTES))
            .isEqualTo("OrderId(value=8) null 2 visa null collected [collected] null")
    }

    @Test
    fun aLeaseAndTheTestKitTakeTypeArguments() {
        outbox.send("pulled", Order("tea"))
        val lease = context.getBean(QueueReceiver::class.java).receive("pulled", 1, patience).single()
        assertThat(lease.payload<Order>()).isEqualTo(Order("tea"))

        val recording = RecordingOutbox()
        recording.send("orders", Order("tea"))
        assertThat(recording.sent<Order>("orders")).containsExactly(Order("tea"))
        assertThat(recording.sent().single().payload<Order>()).isEqualTo(Order("tea"))
        recording.assertThat().hasSent<Order>("orders").payload<Order>().isEqualTo(Order("tea"))
    }

    @Test
    fun aTypeThatWouldLoseItsArgumentsIsRefused() {
        assertThatThrownBy { outbox.queue("replies").request<List<Order>>(Order("tea"), patience) }
            .isInstanceOf(IllegalArgumentException::class.java)
            .hasMessageContaining("Wrap it in a data class")
    }

    @ParameterizedTest
    @CsvSource(
        "Launches, returns a Job",
        "Flows, returns a Flow",
        "SuspendsInATransaction, is @Transactional and asynchronous")
    fun whatCannotWorkStopsStartUp(name: String, problem: String) {
        assertThatThrownBy { start(Class.forName(javaClass.name + "$" + name)).close() }
            .isInstanceOf(TxQueueSetupException::class.java)
            .hasMessageContainingAll("$name.on", problem)
    }

    private fun start(vararg listeners: Class<*>) = SpringApplication.run(
        arrayOf(Application::class.java, *listeners), arrayOf("--spring.main.banner-mode=off", "--logging.level.root=off"))

    private fun ask(queue: String, payload: Any, vararg headers: Pair<String, String>) =
        headers.fold(outbox.queue(queue)) { to, (name, value) -> to.header(name, value) }
            .request<String>(payload, patience)
            .get()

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

    @JvmInline
    value class OrderId(val value: Long)

    @JvmInline
    value class Tenant(val name: String) {
        init {
            require(name.isNotBlank())
        }
    }

    sealed class Shipment {
        data object Collected : Shipment()

        data class Posted(val order: OrderId, val note: String?) : Shipment()
    }

    open class Signatures {
        @Transactional
        @QueueListener("defaults")
        open fun defaults(order: Order?, @Header tenant: String = "anyone", @Header times: Int = 3, @Header region: String?) =
            "${order?.count} ${order?.product} for $tenant, $times times, in $region"

        @Transactional
        @QueueListener("values")
        open fun values(id: OrderId, @Header tenant: Tenant, @Header after: OrderId?) =
            Tenant("${id.value} ${tenant.name} ${after?.value}")

        @QueueListener("suspended-values")
        open suspend fun suspendedValues(id: OrderId, @Header tenant: Tenant, @Header after: OrderId?): Tenant {
            yield()
            return Tenant("${id.value} ${tenant.name} ${after?.value}")
        }

        @QueueListener("shipments")
        open fun ship(shipment: Shipment) = when (shipment) {
            Shipment.Collected -> "collected"
            is Shipment.Posted -> "posted ${shipment.order.value} ${shipment.note}"
        }

        @QueueListener("units")
        open fun unit(nothing: Unit) = nothing.toString()

        @QueueListener("silent")
        open fun silent(order: Order, @Header tenant: String = "anyone") {}

        @QueueListener("suspended-silent")
        open suspend fun suspendedSilent(order: Order) = yield()
    }

    class Checkout(private val outbox: ObjectProvider<Outbox>) {
        val result = CompletableFuture<String>()

        @QueueListener("checkout")
        fun run(id: OrderId, workflow: Workflow, delivery: Delivery) {
            val shipments = outbox.getObject().queue("shipments")
            workflow.step<Unit>("unit") {}
            val values = listOf(
                workflow.step<OrderId>("next") { OrderId(id.value + 1) },
                workflow.step<String?>("nothing") { null },
                workflow.transactionalStep<Int>("count") { 2 },
                workflow.awaitSignal<Card>("paid").brand,
                workflow.awaitSignal<Card>("never", Duration.ofMillis(1)),
                workflow.call<String>("ship", shipments, Shipment.Collected),
                workflow.callAll<String>("again", shipments, listOf(Shipment.Collected)).map { it.value() },
                delivery.lastCheckpoint<Order>(),
            )
            result.complete(values.joinToString(" "))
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
}
