package dev.txqueue.internal.web.access;

import dev.txqueue.internal.web.protocol.Problem;
import java.util.Locale;
import java.util.Set;

/** Who made a request. */
public record Caller(String name, Set<Right> rights) {

    public boolean may(Right right) {
        return rights.contains(right);
    }

    public void require(Right right) {
        if (!may(right)) {
            throw Problem.forbidden(
                    "This needs the right '%s'".formatted(right.name().toLowerCase(Locale.ROOT)));
        }
    }
}
