package dev.hindsight.warehouse.spark;

import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.WarehouseBusy;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.spark.sql.AnalysisException;
import org.jspecify.annotations.Nullable;

/** Turns what Spark and Iceberg throw into failures that hold no stack trace and no secret. */
final class ErrorTranslator {
    private static final int LONGEST_CAUSE = 400;

    private final SparkSettings settings;

    ErrorTranslator(SparkSettings settings) {
        this.settings = settings;
    }

    void run(Runnable step) {
        call(() -> {
            step.run();
            return true;
        });
    }

    /** Scala declares no exceptions, so any kind may come. */
    <T extends @Nullable Object> T call(Supplier<T> step) {
        try {
            return step.get();
        } catch (Exception e) {
            throw explain(e);
        } catch (NoClassDefFoundError e) {
            throw Failure.badInput("The warehouse needs a library that is not installed: " + describe(e)
                    + ". Put its jars in a folder, and name that in HINDSIGHT_JARS.");
        }
    }

    RowWriter guard(RowWriter writer) {
        return new RowWriter() {
            @Override
            public void write(@Nullable Object[] row) {
                run(() -> writer.write(row));
            }

            @Override
            public void finish() {
                run(writer::finish);
            }

            @Override
            public void close() {
                run(writer::close);
            }
        };
    }

    Failure explain(Exception trouble) {
        if (trouble instanceof Failure failure) {
            return failure;
        }
        if (trouble instanceof CommitFailedException && trouble.getCause() == null) {
            return new WarehouseBusy(
                    "Another load, or another program, changed the warehouse while this one ran (" + describe(trouble)
                            + "). This one's unfinished work is undone. Run again.",
                    trouble);
        }
        if (trouble instanceof NotAuthorizedException || trouble instanceof ForbiddenException) {
            return new Failure(
                    ExitStatus.BAD_INPUT,
                    "The Iceberg catalog refused the login: " + describe(trouble)
                            + ". Check warehouse.user, warehouse.password and their rights.",
                    trouble);
        }
        if (trouble instanceof AnalysisException) {
            return new Failure(
                    ExitStatus.BAD_INPUT,
                    "Spark refused a query: " + describe(trouble)
                            + ". If a table was dropped or altered by hand, undo that.",
                    trouble);
        }
        return Failure.tryAgain(
                "The Spark warehouse failed: " + describe(trouble) + ". Nothing is half written; run again.", trouble);
    }

    /** What was being done, and the first cause. */
    String describe(Throwable trouble) {
        Throwable root = trouble;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        String outer = firstLine(trouble);
        String inner = firstLine(root);
        return outer.contains(inner) ? outer : outer + ": " + inner;
    }

    private String firstLine(Throwable trouble) {
        String line = settings.redact(Objects.requireNonNullElse(trouble.getMessage(), ""))
                .lines()
                .filter(text -> !text.isBlank())
                .findFirst()
                .orElse(trouble.getClass().getSimpleName());
        return (line.length() > LONGEST_CAUSE ? line.substring(0, LONGEST_CAUSE) + "…" : line)
                .replaceFirst("[.;\\s]+$", "");
    }
}
