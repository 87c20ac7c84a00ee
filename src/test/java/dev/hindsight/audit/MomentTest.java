package dev.hindsight.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.ZoneOffset;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MomentTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "2026-03-02|2026-03-02T00:00:00Z",
                "2026-03-02 08:05|2026-03-02T08:05:00Z",
                "2026-03-02t08:05:01,25z|2026-03-02T08:05:01.25Z",
                "2026-03-02 08:05:00.1234567 +01:00|2026-03-02T07:05:00.1234567Z",
                "2026-03-02 08:05:00-0530|2026-03-02T13:35:00Z",
                "2026-03-02 08:05:00+00|2026-03-02T08:05:00Z",
                "2026-03-03+01:00|2026-03-02T23:00:00Z",
                "2026-03-03-05:00|2026-03-03T05:00:00Z",
                "0000-01-01|0001-01-02T00:00:00Z",
                "20260302|2026-03-02T00:00:00Z",
                "02.03.2026 08:05:00,5|2026-03-02T08:05:00.5Z",
                "2026/3/2 8:05:00 pm|2026-03-02T20:05:00Z",
                "2026-03-02 08:05:00 UTC|2026-03-02T08:05:00Z",
                "2026-03-02 08:05 UTC+1|2026-03-02T07:05:00Z",
                "2026-07-02 08:05 europe/berlin|2026-07-02T06:05:00Z",
                "2026-03-02 08:05 America/New_York|2026-03-02T13:05:00Z",
                "2026-03-02 08:05 Zulu|2026-03-02T08:05:00Z",
                "2026-03-02 Asia/Tokyo|2026-03-01T15:00:00Z",
                "2026-10-25T02:30+01:00[Europe/Berlin]|2026-10-25T01:30:00Z",
                "9999-12-31T23:00-14:00|9999-12-31T23:59:59.999999999Z",
                "0000002a000001f00003|0x0000002A000001F00003",
                "0000002A:000001F0:0003|0x0000002A000001F00003"
            })
    void readsWhatToolsPrint(String typed, String meant) {
        assertThat(Moment.parse(typed)).hasToString(meant);
        assertThat(Moment.parse(Moment.parse(typed).spoken(ZoneOffset.ofHours(-3))))
                .hasToString(meant);
    }

    @ParameterizedTest
    @CsvSource({
        "2026-02-30, no such day",
        "2026-03-02T25:00, no such time",
        "08:05:00, not a moment",
        "3/2/2026 08:05, either way round",
        "2026-10-25 02:30 Europe/Berlin, twice. End it in +02:00",
        "2026-03-29 02:30 Europe/Berlin, skipped",
        "2026-03-02 08:05 Berlin, Europe/Berlin",
        "2026-03-02T08:05+02:00[Europe/Berlin], was not at +02:00",
        "yesterday, not a moment",
        "0x2A, not an LSN"
    })
    void refusesWhatItWouldHaveToGuess(String typed, String cause) {
        assertThatThrownBy(() -> Moment.parse(typed)).hasMessageContaining(cause);
    }
}
