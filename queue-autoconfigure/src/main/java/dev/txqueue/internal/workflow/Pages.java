package dev.txqueue.internal.workflow;

import java.util.ArrayList;
import java.util.List;

/** Cuts stored results into pages by their sizes, so that no read holds many large ones. */
final class Pages {

    private static final long MAX_BYTES = 4 << 20;

    private Pages() {}

    /** How many results each page has. One that is larger than a page has one to itself. */
    static List<Integer> lengths(List<Integer> sizes) {
        List<Integer> lengths = new ArrayList<>();
        for (int from = 0, to = 0; from < sizes.size(); from = to) {
            long bytes = sizes.get(to++);
            while (to < sizes.size() && bytes + sizes.get(to) <= MAX_BYTES) {
                bytes += sizes.get(to++);
            }
            lengths.add(to - from);
        }
        return lengths;
    }
}
