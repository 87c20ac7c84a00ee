package dev.hindsight.source.sqlserver;

import dev.hindsight.report.Reporter;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Keeps what a source reports. */
public final class Notes implements Reporter {
    public final List<String> lines = new CopyOnWriteArrayList<>();

    @Override
    public void note(String message) {
        lines.add(message);
    }

    @Override
    public void warn(String message) {
        lines.add(message);
    }
}
