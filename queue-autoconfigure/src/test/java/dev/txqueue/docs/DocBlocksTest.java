package dev.txqueue.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Keeps the manual compiling: every Java block in it must be a quotation from one source file. White space and imports
 * do not count, and a line {@code // ...} stands for anything left out.
 */
class DocBlocksTest {

    private static final Path ROOT = Path.of("..");
    private static final Pattern JAVA_BLOCK = Pattern.compile("(?ms)^ *```java *$(.*?)^ *```");
    private static final Pattern IMPORT = Pattern.compile("(?m)^\\s*import [\\w. *]+;");
    private static final Pattern OMISSION = Pattern.compile("(?m)^\\s*// \\.\\.\\.$");

    @Test
    void everyJavaBlockQuotesACompiledFile() throws IOException {
        List<String> sources = compiledSources();
        List<String> strays = new ArrayList<>();
        int blocks = 0;
        for (Path page : pages()) {
            for (String block : javaBlocks(Files.readString(page))) {
                blocks++;
                if (sources.stream().noneMatch(source -> quotes(block, source))) {
                    strays.add(ROOT.relativize(page) + ":" + block);
                }
            }
        }
        assertThat(blocks).isPositive();
        assertThat(strays).as("Java blocks that are in no source file").isEmpty();
    }

    @Test
    void aQuotationMayDifferOnlyInLayoutImportsAndOmissions() {
        String source = squeeze("class A {\n    int a = 1;\n    int b = 2;\n    int c = 3;\n}");

        assertThat(quotes("import java.util.List;\nint a =\n  1;\nint b = 2;", source))
                .isTrue();
        assertThat(quotes("int a = 1;\n// ...\nint c = 3;", source)).isTrue();
        assertThat(quotes("int a = 1;\nint c = 3;", source)).isFalse();
        assertThat(quotes("int c = 3;\n// ...\nint a = 1;", source)).isFalse();
        assertThat(quotes("int a = 2;", source)).isFalse();
    }

    private static boolean quotes(String block, String squeezedSource) {
        int position = 0;
        for (String part :
                OMISSION.splitAsStream(block).map(DocBlocksTest::squeeze).toList()) {
            int start = squeezedSource.indexOf(part, position);
            if (start < 0) {
                return false;
            }
            position = start + part.length();
        }
        return true;
    }

    private static String squeeze(String code) {
        return IMPORT.matcher(code).replaceAll("").replaceAll("\\s+", "");
    }

    private static List<String> javaBlocks(String markdown) {
        return JAVA_BLOCK
                .matcher(markdown)
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> top = Files.list(ROOT);
                Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
            return Stream.concat(top, docs)
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList();
        }
    }

    /** The Java files of every module, and of the application that CI builds outside the checkout. */
    private static List<String> compiledSources() throws IOException {
        List<String> sources = new ArrayList<>();
        try (Stream<Path> modules = Stream.concat(Files.list(ROOT), Stream.of(ROOT.resolve(".ci/first-contact")))) {
            for (Path module : modules.toList()) {
                for (String tree : List.of("src/main/java", "src/test/java")) {
                    for (Path file : javaFiles(module.resolve(tree))) {
                        sources.add(squeeze(Files.readString(file)));
                    }
                }
            }
        }
        return sources;
    }

    private static List<Path> javaFiles(Path tree) throws IOException {
        if (!Files.isDirectory(tree)) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(tree)) {
            return files.filter(file -> file.toString().endsWith(".java")).toList();
        }
    }
}
