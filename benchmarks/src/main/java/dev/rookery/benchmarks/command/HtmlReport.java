package dev.rookery.benchmarks.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.rookery.benchmarks.BenchmarkResult;
import dev.rookery.benchmarks.Markup;
import dev.rookery.benchmarks.Suite;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The results as one HTML page, which has no script and loads nothing. A case's figures of one unit make a bar chart.
 */
final class HtmlReport {
    private final Markup html = new Markup();

    private HtmlReport() {}

    static String of(BenchmarkResults benchmarkResults) throws IOException {
        Map<Suite, List<BenchmarkResults.Case>> suites = group(benchmarkResults.cases(), BenchmarkResults.Case::suite);
        HtmlReport page = new HtmlReport();
        page.addHead();
        page.addSummary(benchmarkResults, suites.keySet());
        suites.forEach(page::addSuite);
        page.html.add("</body></html>");
        return page.html.toString();
    }

    private void addHead() throws IOException {
        html.add("<!DOCTYPE html>");
        html.add("<html lang='en'><head><meta charset='utf-8'/><title>Rookery benchmarks</title>");
        html.add("<meta name='viewport' content='width=device-width, initial-scale=1'/>");
        html.add(
                "<meta http-equiv='Content-Security-Policy' content='%s'/>",
                "default-src 'none'; style-src 'unsafe-inline'");
        try (InputStream style = requireNonNull(HtmlReport.class.getResourceAsStream("page.css"))) {
            html.addVerbatim("<style>" + new String(style.readAllBytes(), UTF_8) + "</style></head><body>");
        }
    }

    private void addSummary(BenchmarkResults benchmarkResults, Set<Suite> suites) {
        MachineDescription machine = benchmarkResults.machine();
        html.add("<h1>Rookery benchmarks</h1><dl>");
        html.add("<dt>Command</dt><dd><code>%s</code></dd>", benchmarkResults.command());
        html.add("<dt>Run on</dt><dd>%s</dd>", machine.hardware());
        html.add("<dt>Software</dt><dd>%s; %s</dd>", machine.system(), machine.java());
        html.add("<dt>Started</dt><dd>%s</dd></dl>", benchmarkResults.started());
        if (benchmarkResults.quick()) {
            html.add("<p>This is a quick run, so its figures are noisier than those of a full one.</p>");
        }
        if (!benchmarkResults.failed().isEmpty()) {
            html.add(
                    "<p class='failed'>Cases that failed: %d of %d.</p>",
                    benchmarkResults.failed().size(), benchmarkResults.cases().size());
        }
        if (suites.size() > 1) {
            html.add("<nav>");
            suites.forEach(suite -> html.add("<a href='#%1$s'>%1$s</a>", suite.name()));
            html.add("</nav>");
        }
    }

    private void addSuite(Suite suite, List<BenchmarkResults.Case> cases) {
        html.add("<h2 id='%1$s'>%1$s</h2><p>%2$s</p>", suite.name(), suite.description());
        for (BenchmarkResults.Case each : cases) {
            html.add("<h3>%s <small>%d s</small></h3>", each.name(), each.took().toSeconds());
            if (each.failure() != null) {
                html.add("<p class='failed'>Failed. %s</p>", each.failure());
            }
            group(each.results(), BenchmarkResult::unit).forEach(this::addBars);
            each.plots().forEach(plot -> html.addVerbatim(plot.svg()));
        }
    }

    /** Bars start at zero. A figure that stands alone has none, since there is nothing to compare it with. */
    private void addBars(String unit, List<BenchmarkResult> results) {
        double longest = results.stream()
                .mapToDouble(BenchmarkResult::value)
                .filter(Double::isFinite)
                .reduce(0, Math::max);
        html.add("<table><caption>%s</caption>", unit);
        for (BenchmarkResult result : results) {
            html.add(
                    "<tr><th scope='row'>%s</th><td class='value'>%s</td><td>",
                    result.subject(), BenchmarkResult.format(result.value()));
            if (results.size() > 1 && result.value() > 0 && result.value() <= longest) {
                html.add("<div class='bar' style='width: %.1f%%'></div>", 100 * result.value() / longest);
            }
            html.add("</td></tr>");
        }
        html.add("</table>");
    }

    private static <K, V> Map<K, List<V>> group(List<V> values, Function<V, K> key) {
        return values.stream().collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
    }
}
