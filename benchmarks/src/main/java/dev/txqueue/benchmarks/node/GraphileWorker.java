package dev.txqueue.benchmarks.node;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.springframework.core.io.ClassPathResource;

/** The one peer that runs in Node.js. */
final class GraphileWorker {

    private static final Path HOME = Path.of("benchmarks", "target", "graphile-worker");
    private static final List<String> INSTALL = List.of(
            "npm", "install", "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error");

    private GraphileWorker() {}

    /** Without the variable, it would format a line for every job. */
    static ProcessBuilder command() {
        ProcessBuilder command = new ProcessBuilder(
                "node", "--max-old-space-size=256", HOME.resolve("node.mjs").toString());
        command.environment().put("NO_LOG_SUCCESS", "1");
        return command;
    }

    /** Returns whether it can run, and says why not. */
    static boolean install() {
        try {
            Files.createDirectories(HOME);
            for (String name : List.of("package.json", "node.mjs")) {
                try (InputStream file = new ClassPathResource("graphile-worker/" + name).getInputStream()) {
                    Files.copy(file, HOME.resolve(name), StandardCopyOption.REPLACE_EXISTING);
                }
            }
            run(List.of("node", "--version"));
            run(INSTALL);
            return true;
        } catch (IOException e) {
            System.out.println("graphile-worker is left out. It needs node and npm: " + e.getMessage());
            return false;
        }
    }

    private static void run(List<String> command) throws IOException {
        Process process = new ProcessBuilder(command)
                .directory(HOME.toFile())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(command.get(0) + " ended with status " + process.exitValue());
        }
    }
}
