package dev.hindsight.warehouse;

import dev.hindsight.config.WarehouseSettings;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestWatcher;
import org.junit.jupiter.api.io.TempDir;

/**
 * What every engine must do. An engine's test extends this and says how to get an empty warehouse.
 *
 * <p>Most tests share one warehouse, each with tables of its own, and reach it through {@link Warehouse} alone.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class WarehouseContract {
    private Bench bench;

    /** A failure may leave the shared session broken, which would fail every later test too. */
    @RegisterExtension
    final TestWatcher reconnectAfterFailure = new TestWatcher() {
        @Override
        public void testFailed(ExtensionContext test, Throwable cause) {
            bench.close();
        }
    };

    /** A warehouse that nothing has written to. The folder is removed after the last test. */
    protected abstract WarehouseSettings fresh(Path folder);

    protected Warehouse open(WarehouseSettings settings, boolean writable, Formats formats) {
        return Warehouses.engine(settings).open(settings, writable, formats, Bench.SILENT);
    }

    /** As {@link #fresh}, for {@link #upgradeDiesAt}. */
    protected WarehouseSettings freshToUpgrade(Path folder) {
        return fresh(folder);
    }

    /**
     * Opens a writer that dies at one step of its upgrade, counted from 0.
     *
     * @return false if the upgrade has no such step, and so ran to its end
     */
    protected boolean upgradeDiesAt(int step, WarehouseSettings settings, Formats formats) {
        return KilledUpgrade.before((sql, number) -> number == step, () -> open(settings, true, formats)
                .close());
    }

    /** Runs one statement of plain SQL as a user would. The warehouse is closed meanwhile. */
    protected void asUser(WarehouseSettings settings, String sql) {
        TestEngine.execute(settings, sql);
    }

    /** As {@link #asUser}, for a query: its first column as text. */
    protected List<String> readAsUser(WarehouseSettings settings, String sql) {
        return TestEngine.column(settings, sql);
    }

    /** Columns of the types that not every engine has. */
    protected abstract List<UsersColumn> ownTypes();

    protected boolean addsForeignKeys() {
        return true;
    }

    /** Whether {@code warehouse.schema} may have spaces and signs. */
    protected boolean takesAnySchemaName() {
        return true;
    }

    @BeforeAll
    final void makeBench(@TempDir Path folder) {
        bench = new Bench(this, folder);
    }

    @AfterAll
    final void closeBench() {
        if (bench != null) {
            bench.close();
        }
    }

    @Nested
    final class Values extends ValueContract {
        Values() {
            super(bench);
        }
    }

    @Nested
    final class Comparisons extends ComparisonContract {
        Comparisons() {
            super(bench);
        }
    }

    @Nested
    final class Expressions extends ExpressionContract {
        Expressions() {
            super(bench);
        }
    }

    @Nested
    final class Transactions extends TransactionContract {
        Transactions() {
            super(bench);
        }
    }

    @Nested
    final class Tables extends TableContract {
        Tables() {
            super(bench);
        }
    }

    @Nested
    final class Views extends ViewContract {
        Views() {
            super(bench);
        }
    }

    @Nested
    final class Names extends NameContract {
        Names() {
            super(bench);
        }
    }

    @Nested
    final class Schemas extends SchemaContract {
        Schemas() {
            super(WarehouseContract.this, bench);
        }
    }

    @Nested
    final class Stars extends StarContract {
        Stars() {
            super(bench);
        }
    }

    @Nested
    final class UsersObjects extends UsersObjectsContract {
        UsersObjects() {
            super(WarehouseContract.this, bench);
        }
    }

    @Nested
    final class Facts extends FactContract {
        Facts() {
            super(WarehouseContract.this);
        }
    }

    @Nested
    final class Joins extends JoinContract {
        Joins() {
            super(WarehouseContract.this);
        }
    }

    @Nested
    final class Opening extends OpeningContract {
        Opening() {
            super(bench);
        }
    }

    @Nested
    final class Upgrades extends UpgradeContract {
        Upgrades() {
            super(WarehouseContract.this);
        }
    }
}
