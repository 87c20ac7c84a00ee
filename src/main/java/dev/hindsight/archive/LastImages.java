package dev.hindsight.archive;

/**
 * For each key's hash, a checksum of its last image and the transaction that wrote it. There are millions, so they lie in
 * one array of numbers, by open addressing, and are read through a cursor.
 */
final class LastImages {
    private static final int FIRST_SLOTS = 1 << 8;
    private static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 3;
    private static final long LIVE = 1;

    /** In pairs: a hash, which is never zero, then the transaction above the checksum, whose lowest bit is {@link #LIVE}. */
    private long[] slots = new long[2 * FIRST_SLOTS];

    private int keys;
    private int at;
    private boolean isNew;

    /** False if there is no room for another key. */
    boolean moveTo(long hash) {
        if (keys > slots.length / 8 * 3 && !grow()) {
            return false;
        }
        long stored = hash == 0 ? 1 : hash;
        at = find(stored);
        isNew = slots[at] == 0;
        if (isNew) {
            slots[at] = stored;
            keys++;
        }
        return true;
    }

    private int find(long hash) {
        int mask = slots.length - 2;
        // Checksums of consecutive keys are too regular to be places as they stand.
        int place = (int) (hash * 0x9E3779B97F4A7C15L >>> Integer.SIZE) & mask;
        while (slots[place] != 0 && slots[place] != hash) {
            place = (place + 2) & mask;
        }
        return place;
    }

    private boolean grow() {
        long[] old = slots;
        if (2L * old.length * Long.BYTES > Math.min(MOST_BYTES, Integer.MAX_VALUE)) {
            return false;
        }
        try {
            slots = new long[2 * old.length];
        } catch (OutOfMemoryError noRoom) {
            return false;
        }
        for (int i = 0; i < old.length; i += 2) {
            if (old[i] != 0) {
                System.arraycopy(old, i, slots, find(old[i]), 2);
            }
        }
        return true;
    }

    boolean isNew() {
        return isNew;
    }

    boolean isLive() {
        return (slots[at + 1] & LIVE) != 0;
    }

    boolean isLiveWith(int checksum) {
        return (int) slots[at + 1] == (checksum | LIVE);
    }

    boolean isOf(long transaction) {
        return !isNew && (int) (slots[at + 1] >>> Integer.SIZE) == (int) transaction;
    }

    void set(long transaction, boolean live, int checksum) {
        slots[at + 1] = transaction << Integer.SIZE | (live ? Integer.toUnsignedLong(checksum) | LIVE : 0);
    }
}
