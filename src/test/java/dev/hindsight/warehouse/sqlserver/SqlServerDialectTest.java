package dev.hindsight.warehouse.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.warehouse.Sql;
import java.time.LocalDateTime;
import java.util.Arrays;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlServerDialectTest {
    private final SqlServerDialect sql = new SqlServerDialect();

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            tinyint           | tinyint
            money             | money
            numeric(9,2)      | decimal(9,2)
            smalldatetime     | smalldatetime
            datetime          | datetime
            datetimeoffset(7) | datetimeoffset(7)
            nvarchar(4000)    | nvarchar(4000)
            rowversion        | binary(8)
            varbinary(3)      | varbinary(3)
            nchar(3)          | nvarchar(3)
            varchar(50)       | nvarchar(50)
            varchar(4001)     | nvarchar(max)
            xml               | nvarchar(max)
            geography         | varbinary(max)
            """)
    void aColumnKeepsItsTypeUnlessThatCouldChangeAValue(String source, String stored) {
        assertThat(sql.typeName(SqlType.parse(source))).isEqualTo(stored);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            nvarchar(2)       | it's long                   | N'it''s long'
            real              | 0.1                         | cast(0.10000000149011612E0 as real)
            float             | 1e300                       | cast(1.0E300 as float)
            varbinary(2)      | 0x                          | 0x
            datetime          | 2024-02-01 00:00:00         | cast(N'2024-02-01T00:00:00.000' as datetime)
            datetimeoffset(0) | 0001-01-01 14:00:00 +14:00  | cast(N'0001-01-01T14:00:00+14:00' as datetimeoffset(0))
            """)
    void aLiteralReadsAlikeUnderEveryLanguageSetting(String declaration, String value, String literal) {
        SqlType type = SqlType.parse(declaration);
        assertThat(sql.literalSql(ValueText.parse(value, type), type)).isEqualTo(literal);
    }

    @Test
    void aTimeIsCutAndNeverRounded() {
        assertThat(sql.literalSql(LocalDateTime.parse("9999-12-31T23:59:59.9999999"), SqlType.TIMESTAMP))
                .contains("'9999-12-31T23:59:59.999999'");
    }

    @Test
    void aBackslashBeforeALineBreakIsKeptApartFromIt() {
        assertThat(sql.literalSql("a\\\r\nb\\c", SqlType.TEXT))
                .isEqualTo("(cast(N'' as nvarchar(max)) + N'a\\' + N'\r\nb\\c')");
    }

    @Test
    void respellingLeavesNamesAndTextAlone() {
        String tricky = "it's \"true\" [count(] fetch next 1 rows only {0} ?";
        Field<Object> column = DSL.field(DSL.name(tricky));
        Select<?> query = DSL.select(DSL.count().as("n"))
                .from(sql.table("t"))
                .where(
                        DSL.trueCondition(),
                        column.eq(sql.literal(tricky, SqlType.TEXT)),
                        column.ne(DSL.inline("false")))
                .orderBy(DSL.field(DSL.name("n")))
                .limit(5);
        String name = "[it's \"true\" [count(]] fetch next 1 rows only {0} ?]";
        assertThat(sql.render(query))
                .isEqualTo("select count_big(*) as [n] from [t] where (1 = 1 and " + name + " = N'"
                        + tricky.replace("'", "''") + "' and " + name
                        + " <> N'false') order by [n] offset 0 rows fetch next 5 rows only");
    }

    @Test
    void aLongLiteralDoesNotExhaustTheStack() {
        String text = "'x".repeat(100_000);
        assertThat(sql.render(sql.literal(text, SqlType.TEXT))).isEqualTo("N'" + "''x".repeat(100_000) + "'");
    }

    @Test
    void everyTypesExpressionsAreTsql() {
        Field<Object> value = DSL.field(DSL.name("v"));
        GeneratedTsqlTest.assertTsql(Arrays.stream(SqlType.Kind.values())
                .map(kind -> SqlType.parse(kind.name()))
                .map(type -> sql.render(DSL.select(
                                sql.literal(null, type),
                                sql.convert(value, type, SqlType.TEXT),
                                sql.toMicroseconds(value, type))
                        .from(sql.table("t"))
                        .where(Sql.pairwise(sql.exact(value, type), sql.exact(value, type), sql::same))))
                .toList());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            tinyint       | smallint      | 255                     | 256
            tinyint       | smallint      | 0                       | -1
            smallint      | int           | -32768                  | 32768
            int           | bigint        | 2147483647              | 2147483648
            nvarchar(2)   | nvarchar(max) | 😀                      | a😀
            binary(2)     | varbinary(9)  | 0x0100                  | 0x01
            varbinary(1)  | varbinary(9)  | 0x                      | 0x0100
            datetime      | datetime2(3)  | 2024-01-01 00:00:00.997 | 2024-01-01 00:00:00.999
            smalldatetime | datetime2(0)  | 2024-01-01 00:01:00     | 2024-01-01 00:01:30
            """)
    void aValueThatItsColumnWouldChangeDoesNotFit(String column, String wider, String fitting, String other) {
        SqlType type = SqlType.parse(column);
        assertThat(BulkCopyWrite.fits(ValueText.parse(fitting, SqlType.parse(wider)), type))
                .isTrue();
        assertThat(BulkCopyWrite.fits(ValueText.parse(other, SqlType.parse(wider)), type))
                .isFalse();
    }
}
