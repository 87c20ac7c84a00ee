package dev.hindsight.adopt;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a person says of the old table, with its columns' names as they were typed.
 *
 * @param columns the old name for some of the dimension's columns; an empty one says that the old table lacks it
 * @param zone of its times; null for the one in which the source was last read
 * @param replace whether a dimension that is already built may get other keys
 */
public record AdoptionRequest(
        String surrogateKey,
        String validFrom,
        String validTo,
        List<Map.Entry<String, String>> columns,
        Cutover cutover,
        @Nullable ZoneId zone,
        boolean replace) {}
