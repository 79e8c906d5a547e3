package dev.txqueue.internal.web.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Set;

/** A shared secret, and the rights of whoever presents it. */
public record Token(String name, String secret, Set<Right> rights) {

    /** Takes the same time wherever the first difference is. */
    boolean matches(String presented) {
        return MessageDigest.isEqual(presented.getBytes(UTF_8), secret.getBytes(UTF_8));
    }

    @Override
    public String toString() {
        return "Token[" + name + "]";
    }
}
