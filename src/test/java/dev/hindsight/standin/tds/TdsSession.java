package dev.hindsight.standin.tds;

import dev.hindsight.standin.sql.ServerError;
import dev.hindsight.standin.sql.Token;
import dev.hindsight.standin.tds.Backend.Conversation;
import dev.hindsight.standin.tds.Packets.Message;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One client: the handshake, the login, then requests until it hangs up. */
final class TdsSession {
    private static final int ENCRYPTION_OPTION = 1;
    private static final int ENCRYPT_ON = 1;
    private static final int ENCRYPT_NOT_SUPPORTED = 2;
    private static final int ENVIRONMENT_CHANGE = 0xE3;
    private static final byte[] VERSION = {16, 0, 0x03, (byte) 0xE8};

    private record Prepared(String declarations, String sql) {}

    private final Socket socket;
    private final Backend backend;
    private final @Nullable Tls tls;
    private final List<Prepared> prepared = new ArrayList<>();
    private Packets packets;

    TdsSession(Socket socket, Backend backend, @Nullable Tls tls) throws IOException {
        this.socket = socket;
        this.backend = backend;
        this.tls = tls;
        packets = over(socket);
    }

    private static Packets over(Socket socket) throws IOException {
        return new Packets(socket.getInputStream(), socket.getOutputStream(), Packets.REPLY);
    }

    void run() throws IOException {
        prelogin(packets.read().body());
        try (Conversation conversation = login(packets.read().body())) {
            while (true) {
                serve(packets.read(), conversation);
            }
        } catch (ServerError refusal) {
            Reply reply = new Reply(packets, false);
            reply.error(refusal);
            reply.end(Reply.DONE, Reply.FAILED);
        }
    }

    private void prelogin(ByteBuffer options) throws IOException {
        int at = 0;
        while (options.get(at) != ENCRYPTION_OPTION) {
            at += 5;
        }
        boolean wanted = options.get(Short.reverseBytes(options.getShort(at + 1))) == ENCRYPT_ON;
        // Two options, each with its big-endian offset and length, then their values.
        Bytes reply = new Bytes().raw(new byte[] {0, 0, 11, 0, 6, 1, 0, 17, 0, 1, -1});
        reply.raw(VERSION).u16(0).u8(wanted && tls != null ? ENCRYPT_ON : ENCRYPT_NOT_SUPPORTED);
        reply.drainTo(packets);
        packets.endMessage();
        if (wanted && tls != null) {
            packets = over(tls.handshake(socket));
        }
    }

    private Conversation login(ByteBuffer login) throws IOException {
        byte[] password = field(login, 44);
        for (int i = 0; i < password.length; i++) {
            int swapped = (password[i] ^ 0xA5) & 0xFF;
            password[i] = (byte) (swapped << 4 | swapped >> 4);
        }
        String database = utf16(field(login, 68));
        Conversation conversation = backend.login(utf16(field(login, 40)), utf16(password), database);
        int packetSize = login.getInt(8);
        Bytes acknowledgement = new Bytes().u8(1).raw(new byte[] {0x74, 0, 0, 4});
        new Bytes()
                .token(ENVIRONMENT_CHANGE, new Bytes().u8(1).shortText(database).u8(0))
                .token(
                        ENVIRONMENT_CHANGE,
                        new Bytes().u8(7).u8(5).raw(WireType.COLLATION).u8(0))
                .token(0xAD, acknowledgement.shortText("Microsoft SQL Server").raw(VERSION))
                .token(
                        ENVIRONMENT_CHANGE,
                        new Bytes().u8(4).shortText("" + packetSize).u8(0))
                .drainTo(packets);
        new Reply(packets, false).end(Reply.DONE, 0);
        packets.resize(packetSize);
        return conversation;
    }

    private void serve(Message request, Conversation conversation) throws IOException {
        boolean remoteCall = request.type() == Packets.RPC;
        Reply reply = new Reply(packets, remoteCall);
        if (request.type() == Packets.ATTENTION) {
            reply.end(Reply.DONE, Reply.CANCELLED);
            return;
        }
        ByteBuffer body = request.body().position(request.body().getInt(0)); // Past the headers.
        int status = 0;
        try {
            if (remoteCall) {
                call(RemoteCall.read(body), conversation, reply);
            } else if (request.type() == Packets.BATCH) {
                conversation.execute(StandardCharsets.UTF_16LE.decode(body).toString(), Map.of(), reply);
            } else {
                throw new ServerError(4002, "The stand-in takes no request of type " + request.type());
            }
        } catch (ServerError error) {
            reply.error(error);
            status = Reply.FAILED;
        }
        reply.end(remoteCall ? Reply.DONE_PROCEDURE : Reply.DONE, status);
        if (reply.wasCancelled()) {
            // The acknowledgement is a message of its own.
            reply.end(Reply.DONE, Reply.CANCELLED);
        }
    }

    private void call(RemoteCall call, Conversation conversation, Reply reply) throws IOException {
        List<@Nullable Object> given = call.arguments();
        switch (call.procedure()) {
            case RemoteCall.EXECUTE_SQL ->
                execute(new Prepared(text(given, 1), text(given, 0)), given, conversation, reply);
            case RemoteCall.EXECUTE -> {
                int handle = Integer.parseInt(text(given, 0));
                execute(prepared.get(handle - 1), given, conversation, reply);
            }
            case RemoteCall.PREPARE_AND_EXECUTE -> {
                prepared.add(new Prepared(text(given, 1), text(given, 2)));
                execute(prepared.get(prepared.size() - 1), given, conversation, reply);
                // The return status, then the handle as an output parameter of type int.
                Bytes handle = new Bytes()
                        .u8(0x79)
                        .number(0, 4)
                        .u8(0xAC)
                        .u16(0)
                        .u8(0)
                        .u8(1)
                        .number(0, 6);
                handle.u8(0x26).u8(4).u8(4).number(prepared.size(), 4).drainTo(packets);
            }
            default -> throw new ServerError(2812, "The stand-in has no procedure " + call.procedure());
        }
    }

    private static void execute(
            Prepared statement, List<@Nullable Object> given, Conversation conversation, Reply reply)
            throws IOException {
        List<List<Token>> declared = Token.split(Token.parse(statement.declarations()), ",");
        Map<String, @Nullable Object> variables = new HashMap<>();
        for (int i = 0; i < declared.size(); i++) {
            variables.put(declared.get(i).get(0).text(), given.get(given.size() - declared.size() + i));
        }
        conversation.execute(statement.sql(), variables, reply);
    }

    private static String text(List<@Nullable Object> given, int index) {
        return index < given.size() ? Objects.toString(given.get(index), "") : "";
    }

    private static byte[] field(ByteBuffer login, int at) {
        int start = login.getShort(at);
        return Arrays.copyOfRange(login.array(), start, start + 2 * login.getShort(at + 2));
    }

    private static String utf16(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_16LE);
    }
}
