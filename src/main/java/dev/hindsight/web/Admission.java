package dev.hindsight.web;

import dev.hindsight.report.Failure;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who may see the site: whoever brings the token or, without one, a browser that asked for this machine by name. */
final class Admission {
    private static final int SHORTEST_TOKEN = 16;
    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[(::1|(0:){7}1)\\]");

    private final byte @Nullable [] token;

    enum Verdict {
        ADMITTED,
        /** A page of another site can reach loopback by pointing its own name there. */
        FOREIGN_HOST,
        TOKEN_NEEDED
    }

    private Admission(byte @Nullable [] token) {
        this.token = token;
    }

    static Admission on(InetAddress address, @Nullable String token) {
        if (token == null && address.isLoopbackAddress()) {
            return new Admission(null);
        }
        if (token == null || token.strip().length() < SHORTEST_TOKEN) {
            throw Failure.badInput((token == null
                            ? "Other machines can reach " + address.getHostAddress()
                                    + ", so the explorer needs a token."
                            : "The token is too short.")
                    + " Set " + Explorer.TOKEN_VARIABLE + " to a secret of at least " + SHORTEST_TOKEN
                    + " characters, as from: openssl rand -hex 16");
        }
        return new Admission(token.strip().getBytes(StandardCharsets.UTF_8));
    }

    Verdict judge(String host, @Nullable String authorization) {
        if (token == null) {
            return LOOPBACK.matcher(host).matches() ? Verdict.ADMITTED : Verdict.FOREIGN_HOST;
        }
        return authorization != null
                        && MessageDigest.isEqual(token, offered(authorization).getBytes(StandardCharsets.UTF_8))
                ? Verdict.ADMITTED
                : Verdict.TOKEN_NEEDED;
    }

    /** A bearer token, or the password from a browser's prompt. Neither ends up in an address that is pasted. */
    private static String offered(String authorization) {
        String[] parts = authorization.split(" +", 2);
        if (parts.length == 2 && parts[0].equalsIgnoreCase("Bearer")) {
            return parts[1];
        }
        if (parts.length == 2 && parts[0].equalsIgnoreCase("Basic")) {
            try {
                String login = new String(Base64.getDecoder().decode(parts[1]), StandardCharsets.UTF_8);
                return login.substring(login.indexOf(':') + 1).strip();
            } catch (IllegalArgumentException notBase64) {
                return "";
            }
        }
        return "";
    }
}
