package dev.rookery.internal.simulator;

import dev.rookery.Command;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.testkit.CostReport;
import java.util.List;
import java.util.Locale;
import java.util.NoSuchElementException;

/** The report that a {@link CostRecorder} makes, and its text. */
record CostTable(String setting, List<CostReport.Kind> kinds) implements CostReport {
    record KindRow(
            String name,
            int commands,
            int failed,
            int crossPartition,
            int alone,
            Count runs,
            Count fetches,
            Count resends)
            implements Kind {}

    @Override
    public Kind of(Class<? extends Command<?>> type) {
        String name = CommandType.of(type).name();
        return kinds.stream()
                .filter(kind -> kind.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new NoSuchElementException("The run had no " + name + ", only "
                        + kinds.stream().map(Kind::name).toList() + "."));
    }

    @Override
    public String toString() {
        int width = kinds.stream().mapToInt(kind -> kind.name().length()).reduce("Command".length(), Math::max);
        String line = "%-" + width + "s %7s %7s %7s %7s %12s %12s %12s%n";
        StringBuilder text = new StringBuilder(String.format(Locale.ROOT, "%s%n", setting));
        text.append(String.format(
                Locale.ROOT, line, "Command", "Count", "Failed", "Across", "Alone", "Runs", "Fetches", "Resends"));
        for (Kind kind : kinds) {
            text.append(String.format(
                    Locale.ROOT,
                    line,
                    kind.name(),
                    kind.commands(),
                    kind.failed(),
                    kind.crossPartition(),
                    kind.alone(),
                    cell(kind.runs()),
                    cell(kind.fetches()),
                    cell(kind.resends())));
        }
        return text.append("Runs, fetches and resends are for one command: the mean, and in brackets the most.")
                .toString();
    }

    private static String cell(Count count) {
        return String.format(Locale.ROOT, "%.2f (%d)", count.mean(), count.max());
    }
}
