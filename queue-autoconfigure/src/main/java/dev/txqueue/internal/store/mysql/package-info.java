/** MySQL's and MariaDB's part of the store. It builds on {@code portable}. */
@NullMarked
package dev.txqueue.internal.store.mysql;

import org.jspecify.annotations.NullMarked;
