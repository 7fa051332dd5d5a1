package dev.rookery.internal.cli;

import dev.rookery.Schema;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@CommandLine.Command(
        name = "schema",
        description = "Prints a service's schema, or checks that the service can follow an earlier release.",
        sortOptions = false)
final class SchemaCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "APP", description = "A bundled service, or your own class.")
    String service;

    @Option(names = "--after", paramLabel = "FILE", description = "The schema of the earlier release.")
    @Nullable
    Path earlier;

    @Mixin
    final ServiceFinder services = new ServiceFinder();

    @Override
    public Integer call() {
        Schema schema = Schema.of(services.service(service).get());
        PrintWriter out = spec.commandLine().getOut();
        if (earlier == null) {
            out.print(schema);
            out.flush();
            return 0;
        }
        List<String> problems = Schema.read(earlier).problemsWith(schema);
        problems.forEach(out::println);
        if (problems.isEmpty()) {
            out.println(service + " can follow the release in " + earlier + ".");
        }
        return problems.isEmpty() ? 0 : 1;
    }
}
