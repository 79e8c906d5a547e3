package dev.txqueue.docs;

import dev.txqueue.JsonPayloadCodec;
import dev.txqueue.PayloadCodec;
import java.util.Base64;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import tools.jackson.databind.json.JsonMapper;

class EncryptionExample {

    @Bean
    PayloadCodec encryptingCodec(@Value("${payload-key}") String base64Key, JsonMapper mapper) {
        SecretKey key = new SecretKeySpec(Base64.getDecoder().decode(base64Key), "AES");
        return new AesGcmCodec("aes-gcm-1", key, new JsonPayloadCodec(mapper));
    }
}
