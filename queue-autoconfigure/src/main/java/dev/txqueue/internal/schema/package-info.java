/** Recognizes the database, checks its settings and migrates the schema. It may use the pools and the store's dialects. */
@NullMarked
package dev.txqueue.internal.schema;

import org.jspecify.annotations.NullMarked;
