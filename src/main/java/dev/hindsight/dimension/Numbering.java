package dev.hindsight.dimension;

/**
 * What a key map says of one dimension. It is kept with the dimension so that a load need read only the later entries.
 *
 * @param entries how many of the map's entries this covers
 * @param inherited the keys up to this one are archive rows' numbers, from before the dimension had a map
 * @param highest the highest number that is given, inherited or adopted
 * @param inferred how many of those entries are of inferred members
 */
public record Numbering(long entries, long inherited, long highest, long inferred) {
    static final Numbering NONE = new Numbering(0, 0, 0, 0);
}
