package dev.hindsight.source.sqlserver;

import static dev.hindsight.source.sqlserver.TestDatabase.insert;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Change;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.config.SourceSettings;
import dev.hindsight.source.ColumnChoice;
import dev.hindsight.source.Feed;
import dev.hindsight.source.KeyRange;
import dev.hindsight.source.Source;
import dev.hindsight.source.sqlserver.TestDatabase.Delete;
import dev.hindsight.source.sqlserver.TestDatabase.Update;
import dev.hindsight.source.sqlserver.TypeSamples.Sample;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the live source must do on any server. It runs on the stand-in and on SQL Server. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SourceSuite {
    private static final int WINDOW_ROWS = 3;

    private final List<Source> sources = new ArrayList<>();
    private final Notes notes = new Notes();
    private @Nullable TestDatabase opened;
    private TestDatabase database;
    private int tests;
    private String table;
    private String name;

    abstract TestDatabase open();

    /** Not once for all, so that a test which is skipped is reported with the reason. */
    @BeforeEach
    void openDatabase() {
        if (opened == null) {
            opened = open();
        }
        database = opened;
        name = "instance" + ++tests;
        table = "dbo.table" + tests;
        notes.lines.clear();
    }

    @AfterEach
    void closeSources() {
        sources.forEach(Source::close);
        sources.clear();
    }

    @AfterAll
    void closeDatabase() {
        if (opened != null) {
            opened.close();
        }
    }

    @Test
    void findsInstancesColumnsAndKeysInTheCatalog() {
        track("id int, line smallint, secret varchar(9), copy AS id, stamp rowversion, primary key (line, id)");

        Feed feed = look(database.readerOfFunctions());
        CaptureInstance instance = feed.instancesOf(TableName.parse(table.toUpperCase(Locale.ROOT)))
                .get(0);
        TableShape shape = feed.shape(instance, new ColumnChoice(List.of("SECRET"), Map.of()));

        assertThat(instance.name()).isEqualTo(name);
        assertThat(instance.key()).containsExactly("line", "id");
        assertThat(instance).hasNoNullFieldsOrProperties();
        assertThat(shape.excluded()).containsExactly("secret");
        assertThat(shape.columns())
                .containsExactly(
                        new SourceColumn("id", 1, 1, SqlType.INT, false, false),
                        new SourceColumn("line", 2, 2, SqlType.SMALLINT, false, false),
                        new SourceColumn("copy", 4, 4, SqlType.INT, true),
                        new SourceColumn("stamp", 5, 5, SqlType.parse("binary(8)"), false, false));
        assertThat(feed.uncapturedColumns(instance)).contains(List.of());
        assertThat(feed.database().identity()).isNotNull();
        assertThat(feed.database().secondary()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void readsChangesInLogOrderWithTheirMappingRow(boolean byFunction) {
        track("id int primary key, city nvarchar(20), note nvarchar(max)");
        database.commit(insert(table, 2, "Oslo", "long"), insert(table, 1, "Bern", null));
        database.commit(new Update(table, 2, "city", "Rome"), new Delete(table, 1));

        Feed feed = look(byFunction ? database.readerOfFunctions() : database.reader());
        List<Change> changes = readAll(feed);

        assertThat(changes)
                .map(change -> change.operation().code() + " " + change.mask() + " " + Arrays.toString(change.values()))
                .containsExactly(
                        "2 0x07 [2, Oslo, long]",
                        "2 0x07 [1, Bern, null]",
                        "3 0x02 [2, Oslo, null]",
                        "4 0x02 [2, Rome, long]",
                        "1 0x07 [1, Bern, null]");
        assertThat(changes).allMatch(change -> (change.commandId() == null) == byFunction && change.seqval() != null);
        assertThat(notes.lines).hasSize(byFunction ? 1 : 0);
        Commit commit = changes.get(2).commit();
        assertThat(changes.get(4).commit()).isSameAs(commit);
        assertThat(commit.beginLsn()).isStrictlyBetween(changes.get(0).commit().lsn(), commit.lsn());
        assertThat(commit.beginTime()).isBeforeOrEqualTo(commit.time());
        assertThat(commit.transactionId()).hasSizeGreaterThan(1);
        assertThat(feed.commitFrom(commit.lsn().previous()).orElseThrow())
                .usingRecursiveComparison()
                .isEqualTo(commit);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void endsAWindowWithTheTransactionThatFillsIt(boolean byFunction) {
        track("id int primary key");
        database.commit(insert(table, 1), insert(table, 2));
        database.commit(insert(table, 3), insert(table, 4));
        database.commit(insert(table, 5));
        Feed feed = look(byFunction ? database.readerOfFunctions() : database.reader());
        database.commit(insert(table, 6));

        Lsn end = feed.end().orElseThrow().lsn();
        Lsn first = feed.windowEnd(instance(feed), start(feed), end);

        assertThat(read(feed, start(feed), first))
                .map(change -> change.values()[0])
                .containsExactly(1L, 2L, 3L, 4L);
        assertThat(feed.windowEnd(instance(feed), first, end)).isEqualTo(end);
        assertThat(read(feed, first, end)).map(change -> change.values()[0]).containsExactly(5L);
        assertThat(read(feed, end, end)).isEmpty();
        assertThat(feed.commitFrom(end.next())).isEmpty();
    }

    @Test
    void everyTypeArrivesExactly() {
        List<Sample> samples = TypeSamples.ALL;
        track("id int primary key"
                + IntStream.range(0, samples.size())
                        .mapToObj(i -> ", c" + i + " " + samples.get(i).type())
                        .collect(Collectors.joining()));
        @Nullable Object[] nulls = new Object[samples.size() + 1];
        nulls[0] = 2;
        database.commit(
                insert(
                        table,
                        Stream.concat(Stream.of(1), samples.stream().map(Sample::written))
                                .toArray()),
                insert(table, nulls));

        Feed feed = look(database.reader());
        List<@Nullable Object[]> changed =
                readAll(feed).stream().map(Change::values).toList();

        for (List<@Nullable Object[]> rows : List.of(changed, scan(feed, Set.of()))) {
            for (int i = 0; i < samples.size(); i++) {
                Sample sample = samples.get(i);
                assertThat(shape(feed).columns().get(i + 1).type()).isEqualTo(SqlType.parse(sample.type()));
                assertThat(rows.get(0)[i + 1]).as("c%d, %s", i, sample.type()).isEqualTo(sample.read());
                assertThat(rows.get(1)[i + 1]).as("NULL in %s", sample.type()).isNull();
            }
        }
    }

    @Test
    void namesStayText() {
        table = "dbo.[it's; a ]]table? --]";
        name = "it's; an instance? --";
        track("id int, [a]], [b] int, [x'; {call y} ?] varchar(5), primary key (id, [a]], [b])");
        database.commit(insert(table, 1, 2, "c"));

        for (Feed feed : List.of(look(database.reader()), look(database.readerOfFunctions()))) {
            assertThat(instance(feed).key()).containsExactly("id", "a], [b");
            assertThat(readAll(feed).get(0).values()).containsExactly(1L, 2L, "c");
            assertThat(scan(feed, Set.of()).get(0)).containsExactly(1L, 2L, "c");
            assertThat(feed.recheck(instance(feed))).contains(instance(feed));
        }
    }

    @Test
    void followsDdlByColumnNumber() {
        track("id int primary key, city varchar(5), fax int, tier int, copy AS id");
        database.commit(insert(table, 1, "Oslo", 7, 3));
        database.alterColumn(table, "city varchar(50)");
        database.dropColumn(table, "fax");
        database.addColumn(table, "fax int");
        database.commit(new Update(table, 1, "fax", 8));
        Feed feed = look(database.reader());
        database.addColumn(table, "late int");

        assertThat(feed.ddl(instance(feed)))
                .map(statement -> statement.command().replaceAll(".* (ALTER|DROP|ADD) .*", "$1"))
                .containsExactly("ALTER", "DROP", "ADD");
        assertThat(feed.uncapturedColumns(instance(feed)).orElseThrow()).startsWith("fax");
        assertThat(shape(feed).columns().get(1).type()).hasToString("varchar(50)");
        assertThat(scan(feed, Set.of("TIER")).get(0)).containsExactly(1L, "Oslo", null, null, null);
    }

    @Test
    void warnsOnceOfAMaskedColumnThatIsNotExcluded() {
        track("id int primary key, email varchar(20)");
        database.mask(table, "email");
        Feed feed = look(database.reader());

        feed.shape(instance(feed), new ColumnChoice(List.of("email"), Map.of()));
        assertThat(notes.lines).isEmpty();

        shape(feed);
        shape(feed);
        assertThat(notes.lines).singleElement().asString().contains(table, "email", "UNMASK");
    }

    @Test
    void rechecksTheCatalogAfresh() {
        track("id int primary key");
        database.commit(insert(table, 1));
        database.commit(insert(table, 2));
        Feed feed = look(database.reader());
        CaptureInstance before = instance(feed);
        Lsn second = readAll(feed).get(1).commit().lsn();

        database.cleanup(name, second);
        assertThat(feed.recheck(before).orElseThrow().startLsn()).isEqualTo(second);
        database.disable(table, name);
        assertThat(feed.recheck(before)).isEmpty();
        database.enable(table, name);
        assertThat(feed.recheck(before).orElseThrow().objectId()).isNotEqualTo(before.objectId());
    }

    @Test
    void answersForCommitTimesFromInsideARead() {
        track("id int primary key");
        database.commit(insert(table, 1));
        Feed feed = look(database.reader());
        List<Lsn> timed = new ArrayList<>();

        feed.read(
                instance(feed),
                shape(feed),
                start(feed),
                feed.end().orElseThrow().lsn(),
                change -> {
                    LocalDateTime second = change.commit().time().withNano(0);
                    feed.commitsTimed(second, second.plusSeconds(1), commit -> timed.add(commit.lsn()));
                });

        assertThat(timed).isSorted().contains(readAll(feed).get(0).commit().lsn());
    }

    @Test
    void looksAfreshOnceCaptureHasPassedAScan() {
        track("id int primary key");
        Feed feed = look(database.reader());
        database.commit(insert(table, 1));
        assertThat(scan(feed, Set.of())).hasSize(1);
        assertThat(readAll(feed)).isEmpty();

        feed.snapshots().awaitCapture();

        assertThat(readAll(feed)).hasSize(1);
        assertThat(notes.lines).singleElement().asString().startsWith("Waiting for CDC capture");
    }

    /** Each has three values of the key's first column, and two rows under each. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "int|-1|0|2147483647",
                "decimal(20,4)|-0.0001|0|1234567890123456.7891",
                "money|-1.0001|1|1.0001",
                "varchar(9)|a-c|aB|é",
                "char(4) collate Cyrillic_General_CI_AS|a|B|c",
                "nvarchar(9)|a|B''|Я",
                "varbinary(4)|0x01|0x7F00FF|0x80",
                "date|0001-01-01|1582-10-10|2026-03-02",
                "time(7)|00:00:00|10:00:00.0000001|10:00:00.0000002",
                "datetime|2026-03-02T10:00:00.003|2026-03-02T10:00:00.007|2026-03-02T10:00:00.010",
                "smalldatetime|2026-03-02T10:00:00|2026-03-02T10:01:00|2026-03-13T10:00:00",
                "datetime2(7)|1500-03-02T10:00:00|2026-03-02T10:00:00.0000001|2026-03-02T10:00:00.0000002",
                "datetimeoffset(7)|2026-03-02T10:00:00+02:00|2026-03-02T09:00:00+00:00|2026-03-02T05:00:00-05:00",
                "uniqueidentifier|00000000-0000-0000-0000-000000000002|80000000-0000-0000-0000-000000000001|7F000000-0000-0000-0000-800000000000"
            })
    void rangesHaveEachRowOnce(String type, String first, String second, String third) {
        track("id int not null, code " + type + " not null, primary key (code, id desc)");
        List<String> codes = List.of(first, second, third);
        database.commit(IntStream.range(0, 6)
                .mapToObj(id -> insert(table, id, codes.get(id / 2)))
                .toArray(TestDatabase.Write[]::new));
        Feed feed = look(database.reader());

        assertThat(inRanges(feed, 1, false)).hasSize(6).doesNotHaveDuplicates();
        assertThat(inRanges(feed, 5, true)).isEqualTo(inRanges(feed, 1, false));
    }

    /** The first column of each row, where every range must stop after one. */
    private List<Object> inRanges(Feed feed, int mostRows, boolean full) {
        List<Object> ids = new ArrayList<>();
        KeyRange.Bound after = null;
        do {
            int before = ids.size();
            KeyRange range = new KeyRange(List.of("id", "code"), after, mostRows, () -> full);
            after = feed.snapshots()
                    .scan(instance(feed), shape(feed), Set.of(), range, row -> ids.add(row[0]))
                    .map(KeyRange.End::bound)
                    .orElse(null);
            assertThat(ids).hasSize(after == null ? before : before + 1).doesNotHaveDuplicates();
        } while (after != null);
        return ids;
    }

    private void track(String columns) {
        database.createTable(table, columns);
        database.enable(table, name);
    }

    private Feed look(SourceSettings.Server settings) {
        Source source = new SqlServerSource(settings, notes, new Queries(settings, notes), WINDOW_ROWS);
        sources.add(source);
        return source.feeds().get(0);
    }

    private CaptureInstance instance(Feed feed) {
        return feed.instancesOf(TableName.parse(table)).get(0);
    }

    private TableShape shape(Feed feed) {
        return feed.shape(instance(feed), ColumnChoice.ALL);
    }

    private Lsn start(Feed feed) {
        return requireNonNull(instance(feed).startLsn()).previous();
    }

    private List<Change> readAll(Feed feed) {
        return read(feed, start(feed), feed.end().orElseThrow().lsn());
    }

    private List<Change> read(Feed feed, Lsn after, Lsn upTo) {
        List<Change> changes = new ArrayList<>();
        feed.read(instance(feed), shape(feed), after, upTo, changes::add);
        return changes;
    }

    private List<@Nullable Object[]> scan(Feed feed, Set<String> dropped) {
        List<@Nullable Object[]> rows = new ArrayList<>();
        feed.snapshots().scan(instance(feed), shape(feed), dropped, rows::add);
        rows.sort(Comparator.comparing(row -> (Long) requireNonNull(row[0])));
        return rows;
    }
}
