package com.example

import dev.txqueue.Outbox
import dev.txqueue.QueueListener
import dev.txqueue.Workflow
import dev.txqueue.kotlin.awaitSignal
import dev.txqueue.kotlin.call
import dev.txqueue.kotlin.step
import java.util.concurrent.CompletableFuture
import kotlinx.coroutines.delay
import org.springframework.beans.factory.getBean
import org.springframework.boot.autoconfigure.SpringBootApplication
import org.springframework.boot.runApplication
import org.springframework.messaging.handler.annotation.Header
import org.springframework.stereotype.Component

@JvmInline
value class OrderId(val value: Long)

data class Parcel(val order: OrderId, val grams: Int = 500)

@Component
class Shop(private val outbox: Outbox) {

    val report = CompletableFuture<String>()

    @QueueListener("checkout")
    fun checkout(order: OrderId, workflow: Workflow) {
        val parcel = workflow.step<Parcel>("pack") { Parcel(order) }
        val payer = workflow.awaitSignal<String>("paid")
        val shipment = workflow.call<String>("ship", outbox.queue("parcels"), parcel)
        workflow.step("report") { report.complete("$shipment, paid by $payer") }
    }

    @QueueListener("parcels")
    suspend fun ship(parcel: Parcel, @Header carrier: String = "post"): String {
        delay(10)
        return "Order ${parcel.order.value} of ${parcel.grams} g went by $carrier"
    }
}

@SpringBootApplication(proxyBeanMethods = false)
class FirstContact

fun main(args: Array<String>) {
    runApplication<FirstContact>(*args).use { context ->
        val outbox = context.getBean<Outbox>()
        outbox.queue("checkout").dedupKey("7").send(OrderId(7))
        outbox.signal("checkout", "7", "paid", "Ada")
        println(context.getBean<Shop>().report.get())
    }
}
