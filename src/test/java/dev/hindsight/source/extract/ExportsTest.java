package dev.hindsight.source.extract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.cdc.DdlStatement;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.source.ColumnChoice;
import dev.hindsight.source.Feed;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The folders and the files beside the changes. */
class ExportsTest extends InExports {
    private static final String ONE_INSERT = HEADER + "@1,@1,2,1,a\n";
    private static final String INSTANCES =
            "source_schema,source_table,capture_instance,object_id,start_lsn,index_column_list,captured_column_list\n";

    @Test
    void takesSubfoldersInNameOrderAndSaysWhatItSkips() {
        Stream.of("night-10", "night-9", ".unfinished").forEach(name -> write(name + "/" + CHANGES, ONE_INSERT));
        write("notes/readme.txt", "");

        assertThat(feeds()).extracting(Feed::name).containsExactly("night-9", "night-10");
        assertThat(notes.lines).singleElement().asString().contains("notes is skipped");
    }

    @Test
    void reachesItsLastChangeWhenTimesAreJoinedToTheChanges() {
        write("DBO_T_ct.CSV", "__$start_lsn,__$operation,id,tran_end_time\n@1,2,1,2026-03-02 08:00:01\n");
        write("dbo_u_CT.csv", "__$start_lsn,__$operation,id,tran_end_time\n@5,2,1,2026-03-02 08:00:05\n");
        write("dbo_v_CT.csv", "__$start_lsn,__$operation,id,tran_end_time\n@9,2,1\n");

        Feed feed = feeds().get(0);

        assertThat(changes()).containsExactly("1 2 1");
        assertThat(feed.end().orElseThrow().time()).isEqualTo("2026-03-02T08:00:05");
        assertThatThrownBy(
                        () -> feed.shape(feed.instancesOf(TableName.parse("v")).get(0), choice))
                .hasMessageContaining("dbo_v_CT.csv, line 2");
    }

    @Test
    void takesInstancesKeysTypesAndDdlFromTheCatalogEvenUnquoted() {
        write("lsn_time_mapping.csv", MAPPING);
        write("change_tables.csv", INSTANCES + "dbo,t,second,7,@1,[id], [a]]b],[id], [a]]b], [secret]\n");
        write(
                "captured_columns.csv",
                """
                capture_instance,column_name,column_id,column_ordinal,data_type,character_maximum_length,numeric_precision,numeric_scale
                second,secret,9,3,varchar,-1,NULL,NULL
                second,a]b,4,2,numeric,NULL,5,2
                second,id,1,1,bigint,NULL,19,0
                """);
        write(
                "ddl_history.csv",
                "capture_instance,ddl_command,ddl_lsn\nsecond,ALTER TABLE t ADD c decimal(5,2), d int,@2\nsecond,ALTER TABLE t ADD later int,@4\n");
        write("second_CT.csv", "secret,a]b,id,__$operation,__$start_lsn\nhidden,1.5,1,2,@1\n");
        choice = new ColumnChoice(List.of("SECRET"), Map.of());

        Feed feed = feeds().get(0);

        assertThat(instance(feed).key()).containsExactly("id", "a]b");
        assertThat(instance(feed).startLsn()).isEqualTo(new Lsn(0, 1));
        assertThat(changes()).containsExactly("1 2 1 1.50");
        assertThat(feed.ddl(instance(feed)))
                .extracting(DdlStatement::command)
                .containsExactly("ALTER TABLE t ADD c decimal(5,2), d int");
    }

    @Test
    void refusesAChangeFileThatLacksACapturedColumn() {
        write("lsn_time_mapping.csv", MAPPING);
        write("change_tables.csv", INSTANCES + "dbo,t,dbo_t,7,@1,[id],\"[id], [name], [city]\"\n");
        write(CHANGES, ONE_INSERT);

        assertRefused("no column city");
    }

    @Test
    void refusesTwoTimesForOneCommit() {
        write("lsn_time_mapping.csv", MAPPING + "@2,2026-03-02 09:00:00.000\n");
        write(CHANGES, ONE_INSERT);

        assertRefused("lsn_time_mapping.csv", "two commit times");
    }

    @Test
    void readsASnapshotByItsColumnNames() {
        write("lsn_time_mapping.csv", MAPPING);
        write(CHANGES, ONE_INSERT);
        write("dbo.t.csv", "Name;uncaptured;ID\n;x;1\nNULL;x;2\n\n(2 rows affected)\n");

        assertThat(snapshot()).containsExactly("1 <>", "2 -");
    }

    @Test
    void takesAColumnThatASnapshotLacksAsDroppedOnlyWhereNoDdlCanSay() {
        write("lsn_time_mapping.csv", MAPPING);
        write(CHANGES, ONE_INSERT);
        write("dbo.t.csv", "id\n1\n");
        assertThat(snapshot()).containsExactly("1 -");
        assertThat(notes.lines).singleElement().asString().contains("no column name");

        write("ddl_history.csv", "");
        assertThatThrownBy(this::snapshot)
                .hasMessageContainingAll("dbo.t.csv", "no column name", "does not show as dropped");
    }

    @Test
    void warnsOfAMappingFileWithNoRows() {
        write("lsn_time_mapping.csv", "start_lsn,tran_end_time\n");

        assertThat(feeds().get(0).end()).isEmpty();
        assertThat(notes.lines).singleElement().asString().contains("no change is loaded");
    }

    @Test
    void changesItsFingerprintOnlyWithFilesThatBearOnTheTable() {
        write(CHANGES, ONE_INSERT);
        Supplier<String> fingerprint = () ->
                feeds().get(0).fingerprint(List.of(instance(feeds().get(0)))).orElseThrow();
        String first = fingerprint.get();

        write(CHANGES, ONE_INSERT);
        write("dbo_u_CT.csv", ONE_INSERT);
        assertThat(fingerprint.get()).isEqualTo(first);

        write(CHANGES, ONE_INSERT.replace(",a\n", ",b\n"));
        assertThat(fingerprint.get()).isNotEqualTo(first);
    }

    @Test
    void sortsMoreThanFitsInMemory() {
        Random random = new Random(3);
        List<String> given = Stream.generate(() -> HexFormat.of().toHexDigits(random.nextInt()))
                .limit(2000)
                .toList();
        List<String> sorted = new ArrayList<>();

        try (ExternalSort sort = new ExternalSort(400)) {
            given.forEach(hex -> sort.add(HexFormat.of().parseHex(hex)));
            sort.drain(bytes -> sorted.add(HexFormat.of().formatHex(bytes)));
        }

        assertThat(sorted).isEqualTo(given.stream().sorted().toList());
    }
}
