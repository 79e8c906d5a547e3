/** The part of the store that MySQL, MariaDB and H2 share: plain statements, and locks by primary key. */
@NullMarked
package dev.txqueue.internal.store.portable;

import org.jspecify.annotations.NullMarked;
