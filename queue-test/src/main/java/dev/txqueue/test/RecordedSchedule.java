package dev.txqueue.test;

import dev.txqueue.Recurrence;

/**
 * A schedule as a {@link RecordingOutbox} keeps it.
 *
 * @param message what each tick would send
 */
public record RecordedSchedule(String name, Recurrence recurrence, SentMessage message) {}
