package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.config.Units;
import dev.rookery.internal.util.MessageText;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Parses the command line, runs its command, and turns an expected exception into a one-line message and an exit
 * status.
 */
@CommandLine.Command(
        name = "rookery",
        description = "Runs and calls replicated, partitioned services.",
        synopsisSubcommandLabel = "COMMAND",
        footer = {
            "%nThe launcher ./rookery also knows:",
            "  bench   Runs benchmarks.",
            "  jars    Prints the directory that holds Rookery's jars."
        })
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Shows Rookery's version.")
    boolean version;

    private Main() {}

    public static void main(String[] args) {
        // Not System.out, which hides a closed pipe, and whose encoding follows the locale.
        PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), true, UTF_8);
        System.exit(run(System.in, out, new PrintWriter(System.err, true, UTF_8), args));
    }

    static int run(InputStream in, PrintWriter out, PrintWriter err, String... args) {
        CommandLine rookery = new CommandLine(new Main())
                .addSubcommand(new DemoCommand())
                .addSubcommand(new InitCommand())
                .addSubcommand(new CertificateCommand())
                .addSubcommand(new ServerCommand())
                .addSubcommand(new StatusCommand())
                .addSubcommand(new KvCommand(in))
                .addSubcommand(new CallCommand(in))
                .addSubcommand(new InspectCommand())
                .addSubcommand(new GatewayCommand())
                .addSubcommand(new VoleryCommand())
                .addSubcommand(new GraphPartitionCommand())
                .addSubcommand(new MemberCommand())
                .addSubcommand(new RepartitionCommand())
                .addSubcommand(new PartitionsCommand())
                .addSubcommand(new SnapshotCommand())
                .addSubcommand(new BackupCommand())
                .addSubcommand(new RestoreCommand())
                .addSubcommand(new RecoverCommand())
                .addSubcommand(new SchemaCommand())
                .addSubcommand(new SimulateCommand());
        rookery.getCommandSpec().version("rookery " + Main.class.getPackage().getImplementationVersion());
        ServiceLoader.load(Subcommand.class).forEach(rookery::addSubcommand);
        int status = rookery.setOut(out)
                .setErr(err)
                // Otherwise a value that starts with "@" would be replaced by the content of a file.
                .setExpandAtFiles(false)
                // Otherwise a value such as "-hello" would ask for help, and the call would succeed without storing it.
                .setPosixClusteredShortOptionsAllowed(false)
                .setUsageHelpWidth(100)
                .registerConverter(Duration.class, Main::duration)
                .setParameterExceptionHandler(Main::usageError)
                .setExecutionExceptionHandler(Main::failed)
                .execute(args);
        if (out.checkError() && status == 0) {
            err.println("Cannot write to standard output, so the result is lost.");
            return 1;
        }
        return status;
    }

    private static Duration duration(String text) {
        try {
            return Units.duration(text);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }

    private static int usageError(ParameterException e, String[] args) {
        CommandLine command = e.getCommandLine();
        List<String> choices = List.copyOf(command.getSubcommands().keySet());
        String name = command.getCommandSpec().qualifiedName();
        String cause = MessageText.truncate(String.valueOf(e.getMessage()), 300).replaceFirst("\\.$", "");
        String advice = "see \"" + name + " --help\"";
        if (e instanceof UnmatchedArgumentException unmatched && !unmatched.isUnknownOption() && !choices.isEmpty()) {
            cause = "This release has no command "
                    + MessageText.quote(name + " " + unmatched.getUnmatched().get(0));
            advice = "use " + EnumNames.either(choices);
        } else if (e instanceof CommandLine.MissingParameterException
                && !command.getUnmatchedArguments().isEmpty()) {
            advice = "put -- before an argument that starts with a dash, or " + advice;
        } else if (cause.equals("Missing required subcommand")) {
            cause = "A command is missing";
            advice = "use " + EnumNames.either(choices) + ", or " + advice;
        }
        command.getErr().println(MessageText.line(cause + "; " + advice + "."));
        return 2;
    }

    private static int failed(Exception e, CommandLine command, ParseResult call) throws Exception {
        if (!(e instanceof UsageException || e instanceof CliException)) {
            throw e;
        }
        command.getErr().println(MessageText.line(String.valueOf(e.getMessage())));
        return e instanceof UsageException ? 2 : 1;
    }

    /** The launcher as the user typed it, for use in printed commands. */
    static String launcher() {
        return InitCommand.shellWord(System.getProperty("rookery.launcher", "rookery"));
    }
}
