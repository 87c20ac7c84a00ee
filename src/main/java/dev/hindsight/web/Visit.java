package dev.hindsight.web;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.audit.Audit;
import dev.hindsight.audit.Moment;
import dev.hindsight.audit.Notice;
import dev.hindsight.audit.Period;
import dev.hindsight.audit.RepeatedLsns;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.Config;
import dev.hindsight.config.SettingValues;
import dev.hindsight.output.Text;
import dev.hindsight.report.Failure;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** One request: what it asks, the archive that is open for it, and what its answers have given so far beside their rows. */
final class Visit {
    private final Config config;
    private final Archive archive;
    private final Address address;
    private final ZoneId zone;
    private final List<Notice> notices = new ArrayList<>();
    private final Map<String, String> folded = new HashMap<>();
    private final Audit audit;

    Visit(Config config, Archive archive, Address address) {
        this.config = config;
        this.archive = archive;
        this.address = address;
        zone = asks(Address.ZONE) ? parsed(Address.ZONE, SettingValues::zone) : ZoneOffset.UTC;
        audit = new Audit(archive, config.editors(), zone, notices::add);
    }

    Config config() {
        return config;
    }

    Archive archive() {
        return archive;
    }

    Address address() {
        return address;
    }

    ZoneId zone() {
        return zone;
    }

    Audit audit() {
        return audit;
    }

    RepeatedLsns repeated() {
        return audit.repeated();
    }

    List<Notice> notices() {
        return notices;
    }

    boolean noticed(Notice.Kind kind) {
        return notices.stream().anyMatch(notice -> notice.kind() == kind);
    }

    /** Where a value that the page folds can be had whole: at the same address, by a checksum, as a load may move it. */
    Address offer(String value) {
        CRC32C checksum = new CRC32C();
        checksum.update(value.getBytes(StandardCharsets.UTF_8));
        String name = Long.toHexString(checksum.getValue());
        folded.put(name, value);
        return address.with(Address.VALUE, name);
    }

    /** The value that the address asks for, once its page is made. */
    String offered() {
        String value = folded.get(address.get(Address.VALUE));
        if (value == null) {
            throw Failure.badInput("That page no longer has this value. Open the page again.");
        }
        return value;
    }

    /** After a restore an LSN may name several transactions, so the commit's time goes with it. */
    Address transaction(Lsn lsn, @Nullable Instant committed) {
        return committed == null || !repeated().arePossible()
                ? Address.transaction(lsn)
                : Address.transaction(lsn).with("at", new Moment.AtTime(committed), zone);
    }

    /** Exact, and in a form that a field for a moment takes back. */
    String time(@Nullable Instant time) {
        return time == null ? "time unknown" : Text.spoken(time, zone);
    }

    String second(@Nullable Instant time) {
        return time(time == null ? null : time.truncatedTo(ChronoUnit.SECONDS));
    }

    boolean asks(String parameter) {
        return !address.get(parameter).isBlank();
    }

    ArchivedTable table() {
        return archive.table(parsed("table", TableName::parse));
    }

    /** Null for every table. */
    @Nullable
    TableName tableIfAny() {
        return asks("table") ? table().name() : null;
    }

    /** The one that is asked for, or else all. */
    List<ArchivedTable> tables() {
        return asks("table") ? List.of(table()) : archive.tables();
    }

    Moment moment(String parameter) {
        return parsed(parameter, text -> Moment.parse(text, zone));
    }

    Period period() {
        return new Period(asks("from") ? moment("from") : null, asks("to") ? moment("to") : null);
    }

    /** Commas part them, unless a column has just that name. */
    List<String> columns() {
        return address.all("columns").stream()
                .flatMap(typed ->
                        tables().stream().anyMatch(table -> table.columnNames().contains(typed))
                                ? Stream.of(typed)
                                : Stream.of(typed.split(",")))
                .filter(name -> !name.isBlank())
                .toList();
    }

    /** The key's first values. A form sends its empty fields too. */
    List<String> leadingKey() {
        List<String> values = new ArrayList<>(address.all("key"));
        while (!values.isEmpty() && values.get(values.size() - 1).isEmpty()) {
            values.remove(values.size() - 1);
        }
        return values;
    }

    long number(String parameter) {
        return parsed(parameter, text -> {
            if (!text.matches("[1-9]\\d{0,14}")) {
                throw new IllegalArgumentException(parameter + "s are numbered from 1");
            }
            return Long.parseLong(text);
        });
    }

    <T> T parsed(String parameter, Function<String, T> parser) {
        try {
            return parser.apply(address.get(parameter).strip());
        } catch (IllegalArgumentException e) {
            throw Failure.badInput("Check “" + parameter + "”: " + e.getMessage() + ".");
        }
    }
}
