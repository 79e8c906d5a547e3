/** Who a caller is, and which rights they have. It touches only {@code protocol}. */
@NullMarked
package dev.txqueue.internal.web.access;

import org.jspecify.annotations.NullMarked;
