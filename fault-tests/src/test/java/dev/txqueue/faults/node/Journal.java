package dev.txqueue.faults.node;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells the harness what happens here. A line is one unbuffered write to a pipe, so it outlives kill -9. */
final class Journal {

    private static final FileOutputStream OUT = new FileOutputStream(FileDescriptor.out);

    private Journal() {}

    static void write(Object... words) {
        String line = Stream.of(words).map(String::valueOf).collect(Collectors.joining(" "));
        try {
            OUT.write((line + "\n").getBytes(StandardCharsets.US_ASCII));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
