package dev.hindsight.verify;

/** How many of a table's archive rows and key map entries, from the first on, need not be read. */
public record Checked(long rows, long keyMapEntries) {
    public static final Checked NOTHING = new Checked(0, 0);
}
