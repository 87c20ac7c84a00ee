package dev.hindsight.standin.tds;

import dev.hindsight.standin.sql.ServerError;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call of a built-in procedure by its number, which is how the driver sends parameters. */
record RemoteCall(int procedure, List<@Nullable Object> arguments) {
    static final int EXECUTE_SQL = 10;
    static final int EXECUTE = 12;
    static final int PREPARE_AND_EXECUTE = 13;

    static RemoteCall read(ByteBuffer in) {
        if (in.getShort() != -1) {
            throw new ServerError(2812, "The stand-in calls procedures through EXEC only.");
        }
        int procedure = in.getShort();
        in.getShort(); // Options.
        List<@Nullable Object> arguments = new ArrayList<>();
        while (in.hasRemaining()) {
            take(in, 2 * in.get() + 1); // Name and status.
            arguments.add(value(in));
        }
        return new RemoteCall(procedure, arguments);
    }

    private static @Nullable Object value(ByteBuffer in) {
        int type = Byte.toUnsignedInt(in.get());
        return switch (type) {
            case 0x26, 0x68 -> integer(in);
            case 0xA5 -> sized(in, 0);
            case 0xA7, 0xE7 -> {
                byte[] text = sized(in, WireType.COLLATION.length);
                yield text == null
                        ? null
                        : new String(text, type == 0xE7 ? StandardCharsets.UTF_16LE : StandardCharsets.ISO_8859_1);
            }
            default -> throw new ServerError(8009, "The stand-in takes no parameter of type " + type);
        };
    }

    private static @Nullable Long integer(ByteBuffer in) {
        in.get(); // The greatest width.
        return switch (in.get()) {
            case 0 -> null;
            case 1 -> Byte.toUnsignedLong(in.get());
            case 2 -> (long) in.getShort();
            case 4 -> (long) in.getInt();
            default -> in.getLong();
        };
    }

    private static byte @Nullable [] sized(ByteBuffer in, int collationBytes) {
        boolean chunked = in.getShort() == -1;
        take(in, collationBytes);
        if (!chunked) {
            int length = in.getShort();
            return length == -1 ? null : take(in, length);
        }
        if (in.getLong() == -1) {
            return null;
        }
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        for (int length = in.getInt(); length > 0; length = in.getInt()) {
            all.writeBytes(take(in, length));
        }
        return all.toByteArray();
    }

    private static byte[] take(ByteBuffer in, int count) {
        byte[] bytes = new byte[count];
        in.get(bytes);
        return bytes;
    }
}
