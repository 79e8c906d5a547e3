package dev.txqueue.benchmarks.report;

import com.google.errorprone.annotations.FormatMethod;
import dev.txqueue.benchmarks.contender.Library;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.result.Result;
import dev.txqueue.benchmarks.result.Score;
import dev.txqueue.benchmarks.result.Statistics;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** SVG charts, with axes that start at zero. */
final class Chart {

    private static final int WIDTH = 760;
    private static final List<String> LINE_COLOURS = List.of("#0b6bcb", "#c2410c", "#6b7280", "#15803d");

    private final StringBuilder shapes = new StringBuilder();

    private Chart(String title) {
        shapes.append("<title>").append(escape(title)).append("</title>\n");
        shapes.append("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
        draw("<text x=\"12\" y=\"22\" font-weight=\"bold\">%s</text>", escape(title));
    }

    /** A bar for each contender's median, with a whisker over the range of its rounds. */
    static String bars(Result result, Metric metric) {
        Chart chart = new Chart(result.title() + " (" + metric.heading() + ")");
        int left = 330;
        double most = result.scores().stream()
                .flatMapToDouble(score -> Arrays.stream(score.values(metric)))
                .max()
                .orElseThrow();
        double scale = most == 0 ? 0 : (WIDTH - left - 70) / most;
        int y = 40;
        for (Score score : result.scores()) {
            double median = score.median(metric);
            double low = left + scale * Statistics.percentile(0, score.values(metric));
            double high = left + scale * Statistics.percentile(100, score.values(metric));
            chart.text(left - 8, y + 14, "end", score.label());
            chart.draw(
                    "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"20\" fill=\"%s\"/>",
                    left, y, scale * median, colour(score.library()));
            chart.draw("<path d=\"M%.1f %dH%.1f\" stroke=\"#111\"/>", low, y + 10, high);
            chart.text(high + 6, y + 14, "start", Metric.format(median));
            y += 28;
        }
        return chart.finish(y + 6);
    }

    /** A line for each contender through the tenths of its rounds. */
    static String tenths(Result result, Metric metric) {
        Chart chart = new Chart(metric.heading() + " in each tenth of the run");
        int left = 70;
        int bottom = 240;
        double step = (WIDTH - left - 30) / 9.0;
        double most = result.scores().stream()
                .flatMap(score -> score.medianTenths().stream())
                .max(Double::compare)
                .orElseThrow();
        for (int i = 0; i <= 4; i++) {
            chart.draw("<path d=\"M%d %dH%d\" stroke=\"#e5e7eb\"/>", left, bottom - 50 * i, WIDTH - 30);
            chart.text(left - 8, bottom - 50 * i + 4, "end", Metric.format(most * i / 4));
        }
        for (int i = 0; i < 10; i++) {
            chart.text(left + i * step, bottom + 18, "middle", Integer.toString(i + 1));
        }
        int legend = bottom + 42;
        for (int line = 0; line < result.scores().size(); line++) {
            Score score = result.scores().get(line);
            List<Double> values = score.medianTenths();
            String colour = LINE_COLOURS.get(line % LINE_COLOURS.size());
            String points = IntStream.range(0, values.size())
                    .mapToObj(i -> String.format(
                            Locale.ROOT, "%.1f,%.1f", left + i * step, bottom - 200 * values.get(i) / most))
                    .collect(Collectors.joining(" "));
            chart.draw("<polyline points=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"2\"/>", points, colour);
            chart.draw("<path d=\"M%d %dh24\" stroke=\"%s\" stroke-width=\"3\"/>", left, legend - 4, colour);
            chart.text(left + 32, legend, "start", score.label());
            legend += 20;
        }
        return chart.finish(legend);
    }

    private static String colour(Library library) {
        if (library.isPeer()) {
            return "#9ca3af";
        }
        return library == Library.TXQUEUE ? "#0b6bcb" : "#d9dde3";
    }

    private void text(double x, int y, String anchor, String text) {
        draw("<text x=\"%.1f\" y=\"%d\" text-anchor=\"%s\">%s</text>", x, y, anchor, escape(text));
    }

    @FormatMethod
    private void draw(String shape, Object... values) {
        shapes.append(String.format(Locale.ROOT, shape, values)).append('\n');
    }

    private String finish(int height) {
        return """
                <svg xmlns="http://www.w3.org/2000/svg" role="img" viewBox="0 0 %1$s %2$s" width="%1$s" height="%2$s" \
                font-family="sans-serif" font-size="13" fill="#111">
                %3$s</svg>
                """.formatted(WIDTH, height, shapes);
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;");
    }
}
