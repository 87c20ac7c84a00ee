package dev.hindsight.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs commands in a process of their own, for tests that signal, kill or limit it. */
public final class OwnJvm {
    /** Such a process ends before the optimising compiler or a parallel collector would pay off. */
    public static final List<String> QUICK_START =
            List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData");

    public static final String CLASS_PATH = System.getProperty("java.class.path");

    private OwnJvm() {}

    public static List<String> command(String... args) {
        return command(QUICK_START, args);
    }

    public static List<String> command(List<String> jvmOptions, String... args) {
        return commandOn(CLASS_PATH, jvmOptions, args);
    }

    public static List<String> commandOn(String classPath, List<String> jvmOptions, String... args) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("--add-opens=java.base/java.nio=ALL-UNNAMED");
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", classPath, Main.class.getName()));
        command.addAll(List.of(args));
        return command;
    }
}
