package dev.txqueue.internal.web;

import java.util.Locale;
import java.util.Set;

/** Who made a request. */
record Caller(String name, Set<Right> rights) {

    boolean may(Right right) {
        return rights.contains(right);
    }

    void require(Right right) {
        if (!may(right)) {
            throw Problem.forbidden(
                    "This needs the right '%s'".formatted(right.name().toLowerCase(Locale.ROOT)));
        }
    }
}
