package dev.hindsight.warehouse.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.auditor.Encoding;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.encoding.ValueEncoder;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Cursor;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChunkRowsTest {
    @TempDir
    Path folder;

    private Warehouse open() {
        return Warehouses.openForWriting(
                WarehouseSettings.of(TestEngine.DUCKDB.urlFromTemplate(folder), folder), Fixtures.SILENT);
    }

    @Test
    void aQueryThatFailsMidwayDoesNotSeemToHaveEnded() {
        Select<?> query = DSL.selectFrom(
                "(select case when range < 900000 then range else error('at last') end from range(1000000))");
        try (Warehouse warehouse = open();
                Cursor rows = warehouse.scan(query, List.of(SqlType.BIGINT))) {
            assertThatThrownBy(() -> {
                        while (rows.advance()) {
                            rows.number(0);
                        }
                    })
                    .isInstanceOf(Failure.class)
                    .hasMessageContaining("at last");
        }
    }

    @Test
    void constantsNullsAndTextOfEachLengthSurviveManyChunks() {
        Select<?> query = DSL.selectFrom("(select case when range % 67 > 0 then repeat('x', range % 30) end as a,"
                + " 'the same in every row' as b, null as c from range(5000))");
        try (Warehouse warehouse = open()) {
            assertThat(Fixtures.rows(warehouse, query, List.of(SqlType.TEXT, SqlType.TEXT, SqlType.LSN)))
                    .containsExactlyElementsOf(IntStream.range(0, 5000)
                            .mapToObj(i ->
                                    Fixtures.row(i % 67 > 0 ? "x".repeat(i % 30) : null, "the same in every row", null))
                            .toList());
        }
    }

    @Test
    void aDecimalsDigitsAreEncodedAsTheDecimalIs() {
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            long digits = (random.nextLong() >> random.nextInt(Long.SIZE)) * (i % 2 == 0 ? 1 : 100);
            int scale = random.nextInt(19);
            ValueEncoder direct = new ValueEncoder();
            direct.writeDecimal(digits, scale);
            ValueEncoder boxed = new ValueEncoder().write(BigDecimal.valueOf(digits, scale));
            assertThat(Arrays.copyOf(direct.array(), direct.length()))
                    .as("%d at scale %d", digits, scale)
                    .isEqualTo(Arrays.copyOf(boxed.array(), boxed.length()))
                    .isEqualTo(Encoding.encode(BigDecimal.valueOf(digits, scale)));
        }
    }
}
