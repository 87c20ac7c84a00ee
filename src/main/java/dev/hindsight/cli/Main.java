package dev.hindsight.cli;

import dev.hindsight.adopt.Cutover;
import dev.hindsight.audit.ChangeMode;
import dev.hindsight.audit.Event;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.SettingValues;
import dev.hindsight.output.Format;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Suggestions;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point: parses the arguments, runs one command, and turns its outcome into an exit status. */
@Command(
        name = "hindsight",
        description = "Turns SQL Server Change Data Capture into an audit archive and Type-2 dimensions.",
        versionProvider = Main.Version.class,
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            // In the order of the manual.
            InitCommand.class,
            DoctorCommand.class,
            LoadCommand.class,
            ExtractCommand.class,
            StatusCommand.class,
            ExportCommand.class,
            RebuildCommand.class,
            DropCommand.class,
            AdoptCommand.class,
            FindCommand.class,
            HistoryCommand.class,
            TransactionCommand.class,
            AsOfCommand.class,
            DiffCommand.class,
            ChangesCommand.class,
            DdlCommand.class,
            ServeCommand.class,
            VerifyCommand.class,
            EraseCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
        },
        footer = {
            "%nExit status:",
            "  0  done, perhaps with warnings",
            "  1  failed; running again may help",
            "  2  the arguments, configuration, mapping or input need fixing",
            "  3  history is at risk: a gap, or a restored source",
            "  4  verify or doctor found a fault",
            "%nExample:",
            "  hindsight load",
            "  hindsight export dim_customer"
        })
public final class Main {
    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "The configuration; by default hindsight.yaml.")
    private Path configFile = Path.of("hindsight.yaml");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    private boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    private boolean version;

    public static void main(String[] args) {
        System.exit(runOnStandardStreams(args));
    }

    static int runOnStandardStreams(String... args) {
        System.setProperty("org.jooq.no-logo", "true");
        System.setProperty("org.jooq.no-tips", "true");
        return run(
                new Invocation(
                        new FileOutputStream(FileDescriptor.out),
                        new FileOutputStream(FileDescriptor.err),
                        System.getenv(),
                        Path.of("").toAbsolutePath(),
                        System.console() != null),
                args);
    }

    /** Runs a command in this process and returns its exit status. */
    public static int run(Invocation invocation, String... args) {
        boolean drawsBars =
                invocation.terminal() && !"dumb".equals(invocation.environment().get("TERM"));
        ConsoleReporter reporter = new ConsoleReporter(invocation.err(), drawsBars, System::nanoTime);
        try {
            return dispatch(invocation, reporter, args).code();
        } catch (StandardOutput.ClosedPipe readerLeft) {
            return ExitStatus.DONE.code();
        } catch (ParameterException wrong) {
            reporter.error(explain(wrong));
            return ExitStatus.BAD_INPUT.code();
        } catch (RuntimeException | OutOfMemoryError trouble) {
            Failure failure = Failure.of(trouble);
            reporter.error(failure.getMessage());
            return failure.status().code();
        } finally {
            reporter.endProgress();
        }
    }

    private static ExitStatus dispatch(Invocation invocation, ConsoleReporter reporter, String[] args) {
        Main main = new Main();
        StringWriter usage = new StringWriter();
        CommandLine line = parser(main).setOut(new PrintWriter(usage));
        ParseResult parsed = line.parseArgs(withHelpAsOption(args));
        Context context = new Context(invocation, main.configFile, reporter);
        if (CommandLine.executeHelpRequest(parsed) != null) {
            context.println(usage.toString());
            return ExitStatus.DONE;
        }
        if (!parsed.hasSubcommand()) {
            reporter.note(line.getUsageMessage(CommandLine.Help.Ansi.OFF));
            return ExitStatus.BAD_INPUT;
        }
        return ((Subcommand) parsed.subcommand().commandSpec().userObject()).run(context);
    }

    static CommandLine parser(Main main) {
        CommandLine line = new CommandLine(main)
                // A key or a reason may start with @.
                .setExpandAtFiles(false)
                .registerConverter(TableName.class, text -> converted(text, TableName::parse))
                .registerConverter(Lsn.class, text -> converted(text, Lsn::parse))
                .registerConverter(TypedMoment.class, text -> converted(text, TypedMoment::parse))
                .registerConverter(Event.Kind.class, text -> converted(text, Event.Kind::parse))
                .registerConverter(Cutover.class, text -> converted(text, Cutover::parse))
                .registerConverter(ZoneId.class, text -> converted(text, SettingValues::zone))
                .registerConverter(ChangeMode.class, text -> converted(text, ChangeMode::parse))
                .registerConverter(Format.class, text -> converted(text, name -> Format.parse(name, Format.TEXT)))
                .registerConverter(Duration.class, text -> converted(text, SettingValues::duration));
        // A command's own options come first, as it declares them, and then those that all share.
        line.getSubcommands().values().forEach(command -> command.getCommandSpec()
                .usageMessage()
                .sortOptions(false)
                .abbreviateSynopsis(true));
        return line;
    }

    private static String[] withHelpAsOption(String[] args) {
        return args.length > 0 && args[0].equals("help")
                ? Stream.concat(Arrays.stream(args).skip(1), Stream.of("--help"))
                        .toArray(String[]::new)
                : args;
    }

    static <T> T converted(String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }

    private static String explain(ParameterException wrong) {
        CommandLine command = wrong.getCommandLine();
        String seeHelp = "\nSee " + command.getCommandSpec().qualifiedName() + " --help.";
        if (wrong.getCause() instanceof TypeConversionException unreadable) {
            String name = wrong.getArgSpec() instanceof OptionSpec option
                    ? option.longestName()
                    : wrong.getArgSpec().paramLabel();
            return name + ": " + unreadable.getMessage() + seeHelp;
        }
        if (!(wrong instanceof UnmatchedArgumentException unmatched)
                || unmatched.getUnmatched().isEmpty()) {
            return wrong.getMessage() + seeHelp;
        }
        // Only the name is shown: a value after it may be a password.
        String typed = unmatched.getUnmatched().get(0).replaceFirst("(?s)=.*", "");
        if (typed.startsWith("-")) {
            return "There is no option " + typed + "."
                    + Suggestions.didYouMean(
                            typed, command.getCommandSpec().optionsMap().keySet()) + seeHelp;
        }
        return command.getParent() == null
                ? "There is no command " + typed + "."
                        + Suggestions.didYouMean(typed, command.getSubcommands().keySet()) + seeHelp
                : "The argument " + typed + " is one too many." + seeHelp;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"hindsight " + (version == null ? "(not packaged)" : version)};
        }
    }
}
