package dev.txqueue.kotlin

import kotlin.reflect.KType
import kotlin.reflect.typeOf

private val UNTYPED_JSON = setOf(Any::class, String::class, Boolean::class)

/** A class has no type arguments, so a `List<Order>` would come back as a list of maps. That is refused. */
@PublishedApi
internal inline fun <reified T> classOf(): Class<T> =
    T::class.java.also { if (it.typeParameters.isNotEmpty()) requireUntypedArguments(typeOf<T>()) }

@PublishedApi
internal fun requireUntypedArguments(type: KType) =
    require(type.arguments.mapNotNull { it.type }.all { it.classifier in UNTYPED_JSON }) {
        "A $type would lose its type arguments when it is read. Wrap it in a data class, or use an Array"
    }
