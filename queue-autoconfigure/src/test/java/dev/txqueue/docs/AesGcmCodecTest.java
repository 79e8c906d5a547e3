package dev.txqueue.docs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.txqueue.PayloadCodec;
import dev.txqueue.docs.Payloads.Email;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class AesGcmCodecTest {

    private static final Email EMAIL = new Email("someone@example.com", "Grüße 🎉");

    private final PayloadCodec codec = codec("a");

    @Test
    void hidesThePayloadAndGivesItBack() {
        byte[] stored = codec.encode(EMAIL);

        assertThat(new String(stored, ISO_8859_1)).doesNotContain("example.com");
        assertThat(stored).isNotEqualTo(codec.encode(EMAIL));
        assertThat(codec.decode(stored, Email.class)).isEqualTo(EMAIL);
    }

    @Test
    void refusesAChangeToAnyByte() {
        byte[] stored = codec.encode(EMAIL);
        for (int i = 0; i < stored.length; i++) {
            byte[] changed = stored.clone();
            changed[i] ^= 1;
            assertThatIllegalArgumentException().isThrownBy(() -> codec.decode(changed, Email.class));
        }
    }

    @Test
    void refusesAnotherKey() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> codec("b").decode(codec.encode(EMAIL), Email.class))
                .withMessageContaining("wrong key");
    }

    static String key(String letter) {
        return Base64.getEncoder().encodeToString(letter.repeat(32).getBytes(ISO_8859_1));
    }

    private static PayloadCodec codec(String letter) {
        return new EncryptionExample().encryptingCodec(key(letter), JsonMapper.shared());
    }
}
