package dev.hindsight.cdc;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The state string that the SSIS CDC Control task keeps, such as {@code TFEND/CS/0x0000004B000000980001/TS/…/}. */
public final class SsisState {
    private static final Set<String> STATES =
            Set.of("INITIAL", "ILSTART", "ILEND", "ILUPDATE", "TFSTART", "TFEND", "TFREDO", "ERROR");
    private static final Pattern LSN = Pattern.compile("(?:0[xX])?(\\p{XDigit}{1,20})");
    private static final int LSN_DIGITS = 20;

    private SsisState() {}

    /**
     * The last LSN that need not be loaded. A range that SSIS began and did not finish counts as not processed, and so
     * do the changes made during its initial load.
     *
     * @throws IllegalArgumentException with the cause
     */
    public static Lsn lastProcessed(String state) {
        List<String> tokens = List.of(state.strip().split("/", -1));
        String name = tokens.get(0).toUpperCase(Locale.ROOT);
        if (!STATES.contains(name)) {
            throw new IllegalArgumentException(
                    "not an SSIS CDC state: one looks like TFEND/CS/0x0000004B000000980001/TS/2026-03-02T09:00:00/");
        }
        Map<String, String> values = new HashMap<>();
        int at = 1;
        // The error text comes last and may hold anything.
        while (at + 1 < tokens.size() && !tokens.get(at).equalsIgnoreCase("ER")) {
            String key = tokens.get(at).toUpperCase(Locale.ROOT);
            if (!tokens.get(at + 1).isEmpty() && values.put(key, tokens.get(at + 1)) != null) {
                throw new IllegalArgumentException("the SSIS CDC state gives a component twice");
            }
            at += key.equals("IR") ? 3 : 2;
        }
        boolean loading = name.equals("ILSTART") || name.equals("ILEND");
        String lsn = loading ? values.get("IR") : values.getOrDefault("CS", values.get("IR"));
        if (lsn == null) {
            throw new IllegalArgumentException("the SSIS CDC state " + name + " holds no position: it has no "
                    + (loading ? "IR" : "CS") + " value");
        }
        Matcher digits = LSN.matcher(lsn);
        if (!digits.matches()) {
            throw new IllegalArgumentException(
                    "the position in the SSIS CDC state is not an LSN of up to 20 hex digits");
        }
        return Lsn.parse("0".repeat(LSN_DIGITS - digits.group(1).length()) + digits.group(1));
    }
}
