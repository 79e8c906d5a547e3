package dev.txqueue.internal.receive;

import dev.txqueue.internal.message.MessageRow;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.util.Assert;

/** Names one message under one lease, as text that any node can read. */
record Receipt(long id, long token) {

    private static final Pattern TEXT = Pattern.compile("([0-9a-f]{16})([0-9a-f]{16})");

    static Receipt parse(String text) {
        Matcher parts = TEXT.matcher(text);
        Assert.isTrue(parts.matches(), "That is not a lease's receipt");
        return new Receipt(
                HexFormat.fromHexDigitsToLong(parts.group(1)), HexFormat.fromHexDigitsToLong(parts.group(2)));
    }

    static Receipt of(MessageRow message) {
        return new Receipt(message.id(), message.token());
    }

    String text() {
        return HexFormat.of().toHexDigits(id) + HexFormat.of().toHexDigits(token);
    }
}
