package dev.txqueue.databases;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Finds a program that a test needs and Maven cannot supply. */
public final class InstalledProgram {

    private InstalledProgram() {}

    /**
     * The program's path. The quick {@link Suite} skips the calling test. Elsewhere a missing program skips it, or fails
     * it if {@code CI=true}.
     */
    public static Path require(String name) {
        Suite.leaveOutOfQuick(name);
        String path = Objects.requireNonNullElse(System.getenv("PATH"), "");
        return Stream.concat(Stream.of(path.split(File.pathSeparator)), Stream.of("/usr/sbin"))
                .map(directory -> Path.of(directory, name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(() -> missing(name + " is not installed"));
    }

    private static Path missing(String reason) {
        if ("true".equals(System.getenv("CI"))) {
            throw new IllegalStateException(reason + ", and CI must run every test");
        }
        return Assumptions.abort(reason);
    }
}
