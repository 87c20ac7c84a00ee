package dev.hindsight.warehouse.spark;

import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** A Hadoop catalog that lets a test act just before and just after each commit. */
public final class FaultyCatalog extends HadoopCatalog {
    private static final Map<String, Fault> FAULTS = new ConcurrentHashMap<>();

    private Fault fault;

    /** Something that happens at one of the moments, counted from 0, before and after each commit. */
    static final class Fault {
        private final String id = UUID.randomUUID().toString();
        private Runnable event = () -> {};
        private int momentsLeft = -1;
        private boolean fired;
        private boolean dead;

        Fault() {
            FAULTS.put(id, this);
        }

        /** A catalog of another class has its lock beside the configuration, as if on a machine of its own. */
        String url(Path lake) {
            return Lakes.url(lake) + ";catalog-impl=" + FaultyCatalog.class.getName() + ";fault=" + id;
        }

        Fault at(int moment, Runnable happening) {
            momentsLeft = moment;
            event = happening;
            fired = false;
            dead = false;
            return this;
        }

        /** As if the process ended there: nothing more is committed. */
        Fault dieAt(int moment) {
            return at(moment, () -> dead = true);
        }

        void never() {
            at(-1, () -> {});
        }

        boolean fired() {
            return fired;
        }

        private void pass() {
            if (momentsLeft-- == 0) {
                fired = true;
                event.run();
            }
            if (dead) {
                throw new CommitStateUnknownException(new IllegalStateException("the connection was cut"));
            }
        }
    }

    @Override
    public void initialize(String name, Map<String, String> properties) {
        super.initialize(name, properties);
        fault = FAULTS.get(properties.get("fault"));
    }

    @Override
    protected TableOperations newTableOps(TableIdentifier identifier) {
        TableOperations real = super.newTableOps(identifier);
        return new TableOperations() {
            @Override
            public void commit(TableMetadata base, TableMetadata metadata) {
                fault.pass();
                real.commit(base, metadata);
                fault.pass();
            }

            @Override
            public TableMetadata current() {
                return real.current();
            }

            @Override
            public TableMetadata refresh() {
                return real.refresh();
            }

            @Override
            public FileIO io() {
                return real.io();
            }

            @Override
            public String metadataFileLocation(String fileName) {
                return real.metadataFileLocation(fileName);
            }

            @Override
            public LocationProvider locationProvider() {
                return real.locationProvider();
            }
        };
    }
}
