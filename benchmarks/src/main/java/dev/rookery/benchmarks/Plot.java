package dev.rookery.benchmarks;

import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/** A figure over time: a line for each of up to four subjects, with dots at the intervals that are marked. */
public final class Plot {
    /** One value for each interval. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared or changed.
    public record Line(double[] values, BitSet marks) {}

    /** The plot has its own background, so that it is as legible alone as within a page. */
    private static final String STYLE = """
            <style>
            .plot { color: #1c1f23; --paper: #fff; --rule: #d9dde2; --0: #0072b2; --1: #c85200; --2: #00805e; --3: #6b6b6b; }
            @media (prefers-color-scheme: dark) {
              .plot { color: #e6e8eb; --paper: #16191d; --rule: #363c44; --0: #56b4e9; --1: #f0a030; --2: #3ccf9f; --3: #b0b0b0; }
            }
            </style>""";

    private static final int MAX_LINES = 4;
    private static final int LEFT = 60;
    private static final int TOP = 60;
    private static final int WIDTH = 700;
    private static final int HEIGHT = 240;

    private final String title;
    private final double intervalSeconds;
    private final Map<String, Line> lines;
    private final double maxSeconds;
    private final double maxValue;

    public Plot(String title, double intervalSeconds, Map<String, Line> subjects) {
        if (subjects.size() > MAX_LINES) {
            throw new IllegalArgumentException("A plot has up to " + MAX_LINES + " lines.");
        }
        this.title = title;
        this.intervalSeconds = intervalSeconds;
        this.lines = new LinkedHashMap<>(subjects);
        maxSeconds = intervalSeconds
                * lines.values().stream().mapToInt(line -> line.values().length).reduce(1, Math::max);
        maxValue = lines.values().stream()
                .flatMapToDouble(line -> Arrays.stream(line.values()))
                .reduce(1, Math::max);
    }

    public String svg() {
        Markup svg = new Markup();
        svg.add(
                "<svg xmlns='http://www.w3.org/2000/svg' class='plot' role='img' width='%1$d' height='%2$d'"
                        + " viewBox='0 0 %1$d %2$d' font-family='sans-serif' font-size='12' fill='currentColor'>",
                LEFT + WIDTH + 20, TOP + HEIGHT + 30);
        svg.add("<title>%s</title>", title);
        svg.addVerbatim(STYLE);
        svg.add("<rect width='100%%' height='100%%' style='fill: var(--paper, white)'/>");
        svg.add("<text x='%d' y='20' font-size='14'>%s</text>", LEFT, title);
        addAxes(svg);
        int index = 0;
        for (Map.Entry<String, Line> subject : lines.entrySet()) {
            addLine(svg, index++, subject.getKey(), subject.getValue());
        }
        svg.add("</svg>");
        return svg.toString();
    }

    private void addAxes(Markup svg) {
        for (int tick = 0; tick * stepFor(maxValue) <= maxValue; tick++) {
            double value = tick * stepFor(maxValue);
            svg.add("<path d='M%d %.1fh%d' style='stroke: var(--rule, silver)'/>", LEFT, y(value), WIDTH);
            svg.add("<text x='%d' y='%.1f' text-anchor='end'>%,.0f</text>", LEFT - 6, y(value) + 4, value);
        }
        for (int tick = 0; tick * stepFor(maxSeconds) <= maxSeconds; tick++) {
            double value = tick * stepFor(maxSeconds);
            svg.add("<text x='%.1f' y='%d' text-anchor='middle'>%.0f s</text>", x(value), TOP + HEIGHT + 18, value);
        }
    }

    private void addLine(Markup svg, int index, String name, Line line) {
        svg.add("<g style='color: var(--%d)'>", index);
        svg.add("<text x='%d' y='42'>— %s</text>", LEFT + index * WIDTH / MAX_LINES, name);
        StringJoiner points = new StringJoiner(" ");
        for (int i = 0; i < line.values().length; i++) {
            double x = x((i + 0.5) * intervalSeconds);
            double y = y(line.values()[i]);
            points.add(String.format(Locale.ROOT, "%.1f,%.1f", x, y));
            if (line.marks().get(i)) {
                svg.add("<circle cx='%.1f' cy='%.1f' r='2.5'/>", x, y);
            }
        }
        svg.add("<polyline fill='none' stroke='currentColor' stroke-width='1.5' points='%s'/></g>", points);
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
}
