package dev.hindsight.backup;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.codec.StoredJson;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** A {@link Manifest} as JSON, whose first line has the SHA-256 of all the others. The list of files can be long, so it streams. */
final class ManifestFile {
    static final String NAME = "manifest.json";

    private ManifestFile() {}

    private static byte[] firstLine(MessageDigest rest) {
        return ("{\"sha256\":\"" + HexFormat.of().formatHex(rest.digest()) + "\",\n").getBytes(StandardCharsets.UTF_8);
    }

    static void write(Manifest manifest, Path file) throws IOException {
        MessageDigest digest = Seal.sha256();
        writeRest(manifest, new DigestOutputStream(OutputStream.nullOutputStream(), digest));
        try (OutputStream out = Files.newOutputStream(file)) {
            out.write(firstLine(digest));
            writeRest(manifest, out);
        }
    }

    private static void writeRest(Manifest manifest, OutputStream out) throws IOException {
        Writer text = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8));
        for (Map.Entry<String, JsonNode> field : manifest.encodeHeader().properties()) {
            text.write("\"" + field.getKey() + "\":" + field.getValue() + ",\n");
        }
        text.write("\"files\":[");
        String separator = "\n";
        for (BackupFile each : manifest.files()) {
            text.write(separator + each.encode());
            separator = ",\n";
        }
        text.write("\n]}\n");
        text.flush();
    }

    static Manifest read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            MessageDigest digest = Seal.sha256();
            byte[] first = in.readNBytes(firstLine(digest).length);
            in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
            if (new String(first, StandardCharsets.UTF_8).endsWith("\",\r")) {
                throw Failure.badInput(file + " is altered: its lines end in CR LF, as after a copy in text mode."
                        + " Change them back to LF, or copy the backup again as binary files.");
            }
            if (!Arrays.equals(first, firstLine(digest))) {
                throw damaged(file);
            }
        }
        ObjectNode header = StoredJson.object();
        List<BackupFile> files = new ArrayList<>();
        try (JsonParser json = new ObjectMapper().createParser(file.toFile())) {
            json.nextToken();
            for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
                json.nextToken();
                if (field.equals("files")) {
                    while (json.nextToken() == JsonToken.START_OBJECT) {
                        files.add(BackupFile.decode(json.readValueAsTree()));
                    }
                } else {
                    header.set(field, json.<JsonNode>readValueAsTree());
                }
                if (Manifest.isFromNewerRelease(header)) {
                    throw Failure.badInput(file + " was written by a newer Hindsight. Upgrade Hindsight.");
                }
            }
            return Manifest.decode(header, files);
        } catch (JsonProcessingException | IllegalArgumentException | DateTimeException e) {
            throw damaged(file);
        }
    }

    private static Failure damaged(Path file) {
        return Failure.badInput(file + " is cut or altered, or is not the manifest of a Hindsight backup."
                + " Fetch it again from a copy of the backup, or use another folder.");
    }
}
