package dev.hindsight.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
                "9999-12-31T23:00-14:00|9999-12-31T23:59:59.999999999Z",
                "0000002a000001f00003|0x0000002A000001F00003",
                "0000002A:000001F0:0003|0x0000002A000001F00003"
            })
    void readsWhatToolsPrint(String typed, String meant) {
        assertThat(Moment.parse(typed)).hasToString(meant).isEqualTo(Moment.parse(meant));
    }

    @ParameterizedTest
    @CsvSource({
        "2026-02-30, no such day",
        "2026-03-02T25:00, no such day",
        "08:05:00, not a moment",
        "20260302, not a moment",
        "yesterday, not a moment",
        "0x2A, not an LSN"
    })
    void refusesWhatItWouldHaveToGuess(String typed, String cause) {
        assertThatThrownBy(() -> Moment.parse(typed)).hasMessageContaining(cause);
    }
}
