/** The {@code txqueue.*} properties, their checks, and the broker clients that they select. It declares no bean. */
@NullMarked
package dev.txqueue.autoconfigure.settings;

import org.jspecify.annotations.NullMarked;
