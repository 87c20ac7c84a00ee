package dev.hindsight.dimension;

import java.util.Set;

/** The cases of facts and adoption that a random run may come across. The usual seed must reach them all. */
enum Rule {
    FACT_OLDER_THAN_THE_ARCHIVE,
    FACT_CHANGED,
    FACT_REMOVED,
    FACT_KEPT,
    FACT_BACK_AGAIN,
    FACT_FROM_A_REPAIR,
    LOOKUP_KEY_CHANGED,
    DATED_BY_INITIAL_AT,
    NULL_KEY_OR_TIME,
    KEY_WITHOUT_VERSIONS,
    EARLIER_VERSION,
    CLOSED_VERSION,
    FIRST_VERSION_CAME_LATER,
    OTHER_SPELLING,
    TWO_SPELLINGS_LIVE,
    LOCAL_TIME_SKIPPED_OR_REPEATED,
    INFERRED_ROW,
    INFERRED_ROW_FOUND_BY_ANOTHER_LOOKUP,
    INFERRED_ROW_TAKEN_OVER,
    ADOPTED_VERSION_BY_COMMIT_TIME,
    OLD_END_MENDED,
    OLD_END_BEFORE_ITS_START,
    OLD_KEY_CAME_BACK,
    OLD_TABLE_LACKS_A_COLUMN,
    CUTOVER_LEAVES_A_VERSION,
    CUTOVER_CLOSES_A_VERSION,
    CUTOVER_OPENS_A_VERSION,
    REBUILD_GIVES_NEW_KEYS;

    void note(Set<Rule> reached, boolean applies) {
        if (applies) {
            reached.add(this);
        }
    }
}
