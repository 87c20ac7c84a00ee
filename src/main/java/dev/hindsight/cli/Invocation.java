package dev.hindsight.cli;

import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Map;

/**
 * What a command may know of its process, so that tests can run commands side by side in one.
 *
 * @param terminal whether a person is watching
 */
public record Invocation(
        OutputStream out, OutputStream err, Map<String, String> environment, Path folder, boolean terminal) {}
