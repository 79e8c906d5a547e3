/** Tells an ahead-of-time build what is reached by name. It runs at build time, and nothing else may touch it. */
@NullMarked
package dev.txqueue.internal.aot;

import org.jspecify.annotations.NullMarked;
