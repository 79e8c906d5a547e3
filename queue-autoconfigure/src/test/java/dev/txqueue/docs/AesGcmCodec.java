package dev.txqueue.docs;

import dev.txqueue.PayloadCodec;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import org.jspecify.annotations.Nullable;

/** Stores a random nonce, then what the plain codec wrote, encrypted and authenticated. */
record AesGcmCodec(String name, SecretKey key, PayloadCodec plain) implements PayloadCodec {

    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;
    private static final SecureRandom RANDOM = new SecureRandom();

    @Override
    public byte[] encode(Object payload) {
        byte[] nonce = new byte[NONCE_BYTES];
        RANDOM.nextBytes(nonce);
        try {
            byte[] sealed = cipher(Cipher.ENCRYPT_MODE, nonce).doFinal(plain.encode(payload));
            return ByteBuffer.allocate(NONCE_BYTES + sealed.length)
                    .put(nonce)
                    .put(sealed)
                    .array();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Cannot encrypt with " + name, e);
        }
    }

    @Override
    public @Nullable Object decode(byte[] bytes, Type type) {
        try {
            Cipher cipher = cipher(Cipher.DECRYPT_MODE, bytes);
            return plain.decode(cipher.doFinal(bytes, NONCE_BYTES, bytes.length - NONCE_BYTES), type);
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("The payload is damaged, or " + name + " has the wrong key", e);
        }
    }

    private Cipher cipher(int mode, byte[] startingWithNonce) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, startingWithNonce, 0, NONCE_BYTES));
        return cipher;
    }
}
