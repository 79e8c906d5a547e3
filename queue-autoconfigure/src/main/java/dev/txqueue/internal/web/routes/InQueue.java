package dev.txqueue.internal.web.routes;

/** A request that names a queue, and nothing else. */
record InQueue(String queue) {}
