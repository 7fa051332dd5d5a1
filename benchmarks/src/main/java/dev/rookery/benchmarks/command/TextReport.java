package dev.rookery.benchmarks.command;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.rookery.benchmarks.BenchmarkResult;
import dev.rookery.benchmarks.Suite;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** What {@code rookery bench} prints, for people and for scripts. */
final class TextReport {
    private static final int NO_COLUMN = -1;

    private TextReport() {}

    static String results(List<BenchmarkResult> results) {
        if (results.isEmpty()) {
            return "";
        }
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("SUITE", "CASE", "SUBJECT", "VALUE", "UNIT"));
        for (BenchmarkResult result : results) {
            String value = BenchmarkResult.format(result.value());
            rows.add(List.of(result.suite(), result.caseName(), result.subject(), value, result.unit()));
        }
        return table(rows, rows.get(0).indexOf("VALUE"));
    }

    static String asJson(BenchmarkResults benchmarkResults) {
        ObjectNode report = JsonNodeFactory.instance.objectNode();
        ArrayNode rows = report.putArray("results");
        for (BenchmarkResult result : benchmarkResults.results()) {
            rows.addObject()
                    .put("suite", result.suite())
                    .put("case", result.caseName())
                    .put("subject", result.subject())
                    .put("value", result.value())
                    .put("unit", result.unit());
        }
        ArrayNode failures = report.putArray("failures");
        for (BenchmarkResults.Case failed : benchmarkResults.failed()) {
            failures.addObject()
                    .put("suite", failed.suite().name())
                    .put("case", failed.name())
                    .put("reason", failed.failure());
        }
        MachineDescription machine = benchmarkResults.machine();
        report.put("command", benchmarkResults.command())
                .put("started", benchmarkResults.started().toString())
                .putObject("machine")
                .put("processor", machine.processor())
                .put("cores", machine.cores())
                .put("memoryBytes", machine.memoryBytes())
                .put("system", machine.system())
                .put("java", machine.java());
        return report + System.lineSeparator();
    }

    static String suites(List<Suite> suites, boolean byCase) {
        List<List<String>> rows = new ArrayList<>();
        for (Suite suite : suites) {
            if (byCase) {
                suite.cases().forEach(name -> rows.add(List.of(suite.name(), name)));
            } else {
                rows.add(List.of(suite.name(), suite.runsByDefault() ? "default" : "", suite.description()));
            }
        }
        return table(rows, NO_COLUMN);
    }

    static String suitesAsJson(List<Suite> suites) {
        ObjectNode report = JsonNodeFactory.instance.objectNode();
        ArrayNode rows = report.putArray("suites");
        for (Suite suite : suites) {
            ArrayNode cases = rows.addObject()
                    .put("name", suite.name())
                    .put("description", suite.description())
                    .put("default", suite.runsByDefault())
                    .putArray("cases");
            suite.cases().forEach(cases::add);
        }
        return report + System.lineSeparator();
    }

    private static String table(List<List<String>> rows, int rightAlignedColumn) {
        Map<Integer, Integer> widths = new HashMap<>();
        for (List<String> row : rows) {
            for (int column = 0; column < row.size(); column++) {
                widths.merge(column, row.get(column).length(), Math::max);
            }
        }
        StringBuilder table = new StringBuilder();
        for (List<String> row : rows) {
            StringJoiner line = new StringJoiner("  ");
            for (int column = 0; column < row.size(); column++) {
                String cell = row.get(column);
                String padding = " ".repeat(widths.getOrDefault(column, 0) - cell.length());
                line.add(column == rightAlignedColumn ? padding + cell : cell + padding);
            }
            table.append(line.toString().stripTrailing()).append(System.lineSeparator());
        }
        return table.toString();
    }
}
