/** The part of the harness that is particular to PostgreSQL. */
@NullMarked
package dev.txqueue.faults.postgres;

import org.jspecify.annotations.NullMarked;
