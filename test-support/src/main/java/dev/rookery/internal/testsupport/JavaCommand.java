package dev.rookery.internal.testsupport;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Command lines for child JVMs, with this JVM's JDK and class path. The caller redirects, starts and ends the process. */
public final class JavaCommand {
    private JavaCommand() {}

    public static ProcessBuilder of(List<String> jvmOptions, String mainClass, List<String> arguments) {
        return of(List.of(), jvmOptions, mainClass, arguments);
    }

    /**
     * Returns the command for a JVM with this JVM's class path.
     *
     * @param overrides jars and directories whose classes override this JVM's
     */
    public static ProcessBuilder of(
            List<Path> overrides, List<String> jvmOptions, String mainClass, List<String> arguments) {
        StringJoiner classPath = new StringJoiner(File.pathSeparator);
        overrides.forEach(entry -> classPath.add(entry.toString()));
        classPath.add(System.getProperty("java.class.path"));
        return withClassPath(classPath.toString(), jvmOptions, mainClass, arguments);
    }

    public static ProcessBuilder withClassPath(
            String classPath, List<String> jvmOptions, String mainClass, List<String> arguments) {

        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", classPath, mainClass));
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }
}
