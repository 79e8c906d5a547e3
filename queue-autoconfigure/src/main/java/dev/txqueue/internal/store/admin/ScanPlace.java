package dev.txqueue.internal.store.admin;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The last entry that a {@link MessageScan} has read, by every column that one of its indexes sorts on. */
public record ScanPlace(int range, int state, int priority, long dueAt, long id) {

    public static final ScanPlace START = startOf(0);

    private static final Pattern CURSOR = Pattern.compile("(\\d{1,2})-(\\d)-(\\d)-(\\d{1,18})-(\\d{1,18})");

    static ScanPlace startOf(int range) {
        return new ScanPlace(range, 0, 0, 0, 0);
    }

    public static ScanPlace ofCursor(String cursor) {
        Matcher parts = CURSOR.matcher(cursor);
        if (!parts.matches()) {
            throw new IllegalArgumentException("The cursor is not one that a page has given");
        }
        return new ScanPlace(
                Integer.parseInt(parts.group(1)),
                Integer.parseInt(parts.group(2)),
                Integer.parseInt(parts.group(3)),
                Long.parseLong(parts.group(4)),
                Long.parseLong(parts.group(5)));
    }

    public String cursor() {
        return range + "-" + state + "-" + priority + "-" + dueAt + "-" + id;
    }
}
