package dev.hindsight.cdc;

import java.util.List;

/** What a change row is, by CDC's {@code __$operation}. */
public enum Operation {
    DELETE(1),
    INSERT(2),
    BEFORE_UPDATE(3),
    AFTER_UPDATE(4);

    private static final List<Operation> BY_CODE = List.of(values());

    private final int code;

    Operation(int code) {
        this.code = code;
    }

    public static Operation of(long code) {
        if (code < 1 || code > BY_CODE.size()) {
            throw new IllegalArgumentException("an operation is 1, 2, 3 or 4, not " + code);
        }
        return BY_CODE.get((int) code - 1);
    }

    public int code() {
        return code;
    }

    /** Whether the row's image enters the table rather than leaves it. */
    public boolean adds() {
        return this == INSERT || this == AFTER_UPDATE;
    }
}
