package dev.txqueue;

import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * Turns payloads, replies and checkpoints into bytes and back. The only or {@code @Primary} bean of this type writes
 * new messages. Each message is read by the codec that wrote it, so keep a codec's bean until its messages are gone.
 */
public interface PayloadCodec {

    /** The name stored with each message. */
    String name();

    byte[] encode(Object payload);

    /** Throwing makes the message a dead letter that keeps its bytes. */
    @Nullable
    Object decode(byte[] bytes, Type type);
}
