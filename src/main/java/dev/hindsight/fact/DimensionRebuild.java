package dev.hindsight.fact;

import dev.hindsight.dimension.Rebuild;
import java.util.List;
import java.util.Map;

/**
 * What the rebuild of a dimension has done, or would do, to it and to the tables that refer to it.
 *
 * @param rekeyed by fact table, the rows that get another key
 * @param obstacles in a dry run, a sentence for each user's foreign key that would stop it
 */
public record DimensionRebuild(Rebuild rebuild, Map<String, Long> rekeyed, List<String> obstacles) {}
