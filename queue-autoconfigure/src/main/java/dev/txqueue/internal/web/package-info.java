/** The HTTP API and the dashboard: one servlet, which shares nothing with the application's web stack. */
@NullMarked
package dev.txqueue.internal.web;

import org.jspecify.annotations.NullMarked;
