/** Finds and checks annotated methods, and adapts them to the worker. */
@NullMarked
package dev.txqueue.internal.listener;

import org.jspecify.annotations.NullMarked;
