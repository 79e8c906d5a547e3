package dev.txqueue.internal.web.protocol;

/** A field of a request exactly as it was written, so that a number keeps every digit. */
public record RawJson(String text) {}
