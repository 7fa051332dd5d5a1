package dev.rookery.benchmarks.command;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/** The machine on which the figures were measured. */
record MachineDescription(String processor, int cores, long memoryBytes, String system, String java) {
    private static final Path CPU_INFO = Path.of("/proc/cpuinfo");

    static MachineDescription here() {
        return new MachineDescription(
                processorModel().orElse(System.getProperty("os.arch")),
                Runtime.getRuntime().availableProcessors(),
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize(),
                System.getProperty("os.name") + " " + System.getProperty("os.version"),
                System.getProperty("java.vm.name") + " " + Runtime.version());
    }

    String hardware() {
        return String.format(
                Locale.ROOT,
                "%s; %d %s; %.1f GiB",
                processor,
                cores,
                cores == 1 ? "core" : "cores",
                memoryBytes / (double) (1 << 30));
    }

    private static Optional<String> processorModel() {
        try {
            return Files.readAllLines(CPU_INFO).stream()
                    .filter(line -> line.startsWith("model name"))
                    .map(line -> line.substring(line.indexOf(':') + 1).strip())
                    .findFirst();
        } catch (IOException notLinux) {
            return Optional.empty();
        }
    }
}
