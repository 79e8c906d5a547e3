/** Inspects and acts, with no web types. */
@NullMarked
package dev.txqueue.internal.admin;

import org.jspecify.annotations.NullMarked;
