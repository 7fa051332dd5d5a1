package dev.rookery.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/** A figure over time as SVG: a line for each subject, with dots at the intervals that are marked. */
public final class Plot {
    /** One value for each interval. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared or changed.
    public record Line(double[] values, BitSet marks) {}

    private static final List<String> COLORS = List.of("#0072b2", "#d55e00", "#009e73", "#777777");
    private static final int LEFT = 60;
    private static final int TOP = 60;
    private static final int WIDTH = 700;
    private static final int HEIGHT = 240;

    private final StringBuilder svg = new StringBuilder();
    private final double maxSeconds;
    private final double maxValue;
    private final double intervalSeconds;

    private Plot(double intervalSeconds, Collection<Line> lines) {
        this.intervalSeconds = intervalSeconds;
        maxSeconds = intervalSeconds
                * lines.stream().mapToInt(line -> line.values().length).reduce(1, Math::max);
        maxValue = lines.stream()
                .flatMapToDouble(line -> Arrays.stream(line.values()))
                .reduce(1, Math::max);
    }

    /** Writes it to a temporary file, and tells the user of that. */
    public static void save(Run run, String what, String svg) throws IOException {
        Path file = Files.writeString(Files.createTempFile("rookery-" + run.caseName() + "-", ".svg"), svg);
        run.progress(what + " over time is plotted in " + file);
    }

    /** Takes up to four subjects. */
    public static String of(String title, double intervalSeconds, Map<String, Line> subjects) {
        Plot plot = new Plot(intervalSeconds, subjects.values());
        plot.add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>",
                LEFT + WIDTH + 20, TOP + HEIGHT + 45);
        plot.add("<rect width='100%%' height='100%%' fill='white'/>");
        plot.add("<text x='%d' y='20' font-size='14'>%s</text>", LEFT, title);
        plot.addAxes();
        int index = 0;
        for (Map.Entry<String, Line> subject : subjects.entrySet()) {
            plot.addLine(index++, subject.getKey(), subject.getValue());
        }
        plot.add("</svg>");
        return plot.svg.toString();
    }

    private void addAxes() {
        for (int tick = 0; tick * stepFor(maxValue) <= maxValue; tick++) {
            double value = tick * stepFor(maxValue);
            add("<path d='M%d %.1fh%d' stroke='#ddd'/>", LEFT, y(value), WIDTH);
            add("<text x='%d' y='%.1f' text-anchor='end'>%.0f</text>", LEFT - 6, y(value) + 4, value);
        }
        for (int tick = 0; tick * stepFor(maxSeconds) <= maxSeconds; tick++) {
            double value = tick * stepFor(maxSeconds);
            add("<text x='%.1f' y='%d' text-anchor='middle'>%.0f s</text>", x(value), TOP + HEIGHT + 18, value);
        }
    }

    private void addLine(int index, String name, Line line) {
        String color = COLORS.get(index);
        add("<text x='%d' y='42' fill='%s'>— %s</text>", LEFT + index * WIDTH / COLORS.size(), color, name);
        StringJoiner points = new StringJoiner(" ");
        for (int i = 0; i < line.values().length; i++) {
            double x = x((i + 0.5) * intervalSeconds);
            double y = y(line.values()[i]);
            points.add(String.format(Locale.ROOT, "%.1f,%.1f", x, y));
            if (line.marks().get(i)) {
                add("<circle cx='%.1f' cy='%.1f' r='2.5' fill='%s'/>", x, y, color);
            }
        }
        add("<polyline fill='none' stroke='%s' stroke-width='1.5' points='%s'/>", color, points);
    }

    /** A whole, round distance between the ticks of an axis. */
    private static double stepFor(double max) {
        double power = Math.pow(10, Math.floor(Math.log10(max)));
        return Math.max(1, max / power < 2 ? power / 5 : max / power < 5 ? power / 2 : power);
    }

    private double x(double seconds) {
        return LEFT + WIDTH * seconds / maxSeconds;
    }

    private double y(double value) {
        return TOP + HEIGHT * (1 - value / maxValue);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not among the dependencies.
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
