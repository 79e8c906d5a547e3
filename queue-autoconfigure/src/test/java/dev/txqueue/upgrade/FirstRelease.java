package dev.txqueue.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.databases.ChildProcess;
import dev.txqueue.databases.InstalledProgram;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Enumeration;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Assumptions;
import org.springframework.util.FileSystemUtils;

/** The first release's classes and scripts, compiled from the repository's history, over this build's libraries. */
final class FirstRelease extends URLClassLoader {

    private static final String COMMIT = "3a5787a";
    private static final Path BUILD = Path.of("target/first-release").toAbsolutePath();
    private static @Nullable FirstRelease shared;

    private FirstRelease(URL... classPath) {
        super(classPath, FirstRelease.class.getClassLoader());
    }

    static synchronized ClassLoader loader() throws IOException {
        if (shared == null) {
            Path classes = compile(checkOut());
            shared = new FirstRelease(
                    classes.toUri().toURL(),
                    FirstRelease.class.getProtectionDomain().getCodeSource().getLocation());
        }
        return shared;
    }

    private static Path checkOut() throws IOException {
        String git = InstalledProgram.require("git").toString();
        FileSystemUtils.deleteRecursively(BUILD);
        Path archive = BUILD.resolve("main.zip");
        ProcessBuilder command = new ProcessBuilder(
                git, "-C", "..", "archive", "-o", archive.toString(), COMMIT + ":queue-autoconfigure/src/main");
        try (ChildProcess process = new ChildProcess(command, BUILD.resolve("git.log"))) {
            Assumptions.assumeTrue(
                    process.awaitExit() == 0, () -> "It needs a clone with its history: " + process.output());
        }
        try (FileSystem zip = FileSystems.newFileSystem(archive);
                Stream<Path> entries = Files.walk(zip.getPath("/"))) {
            for (Path entry : entries.filter(Files::isRegularFile).toList()) {
                Path file = BUILD.resolve(entry.toString().substring(1));
                Files.createDirectories(file.getParent());
                Files.copy(entry, file);
            }
        }
        return BUILD;
    }

    /** The classes join the resources. */
    private static Path compile(Path main) throws IOException {
        Path classes = main.resolve("resources");
        try (Stream<Path> files = Files.walk(main.resolve("java"))) {
            String[] arguments = Stream.concat(
                            Stream.of(
                                    "-parameters",
                                    "-proc:none",
                                    "-nowarn",
                                    "-encoding",
                                    "UTF-8",
                                    "-d",
                                    classes.toString()),
                            files.map(Path::toString).filter(name -> name.endsWith(".java")))
                    .toArray(String[]::new);
            assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                    .isZero();
        }
        return classes;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!isOwn(name)) {
            return super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded == null ? findClass(name) : loaded;
        }
    }

    @Override
    public URL getResource(String name) {
        return isOwn(name) ? findResource(name) : super.getResource(name);
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        return isOwn(name) ? findResources(name) : super.getResources(name);
    }

    private static boolean isOwn(String name) {
        return name.replace('/', '.').startsWith("dev.txqueue");
    }
}
