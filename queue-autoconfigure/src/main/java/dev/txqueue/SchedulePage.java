package dev.txqueue;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some schedules.
 *
 * @param next the cursor of the next page, or null if this is the last
 */
public record SchedulePage(
        List<ScheduleSummary> schedules, @Nullable String next) {}
