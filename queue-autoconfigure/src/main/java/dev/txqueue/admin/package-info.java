/** Inspects and acts, with no web types. */
@NullMarked
package dev.txqueue.admin;

import org.jspecify.annotations.NullMarked;
