package dev.txqueue;

/**
 * What became of a send.
 *
 * @param id the message's id; for a duplicate the original's, or 0 where the caller's snapshot cannot see it
 * @param duplicate whether the message was dropped because its dedup key was taken
 */
public record SendResult(long id, boolean duplicate) {}
