/** Not API: anything here may change in any release. Only the wiring uses the types of this package itself. */
@NullMarked
package dev.txqueue.internal;

import org.jspecify.annotations.NullMarked;
