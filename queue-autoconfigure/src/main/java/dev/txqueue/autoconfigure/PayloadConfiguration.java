package dev.txqueue.autoconfigure;

import dev.txqueue.JsonPayloadCodec;
import dev.txqueue.PayloadCodec;
import dev.txqueue.TxQueueSetupException;
import dev.txqueue.autoconfigure.settings.TxQueueProperties;
import dev.txqueue.internal.payload.Codecs;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.json.JsonMapper;

/** The codecs. */
@Configuration(proxyBeanMethods = false)
class PayloadConfiguration {

    /** The application's mapper, or a private one. It is wrapped, because a mapper bean would switch off Boot's own. */
    record Json(JsonMapper mapper) {}

    @Bean
    Json txQueueJson(ObjectProvider<JsonMapper> application, ObjectProvider<JacksonModule> modules) {
        return new Json(application.getIfUnique(() -> JsonMapper.builder()
                .findAndAddModules()
                .addModules(modules.orderedStream().toList())
                .build()));
    }

    @Bean
    Codecs txQueueCodecs(Json json, ObjectProvider<PayloadCodec> beans, TxQueueProperties properties) {
        List<PayloadCodec> readers = new ArrayList<>(beans.orderedStream().toList());
        PayloadCodec builtIn = new JsonPayloadCodec(json.mapper());
        PayloadCodec writer = readers.isEmpty() ? builtIn : beans.getIfUnique();
        if (writer == null) {
            throw new TxQueueSetupException(
                    "There are several PayloadCodec beans, so TxQueue cannot tell which writes new messages.",
                    "Mark that one @Primary. The others go on reading the messages that they wrote.");
        }
        if (readers.stream().noneMatch(codec -> codec.name().equals(JsonPayloadCodec.NAME))) {
            readers.add(builtIn);
        }
        return new Codecs(writer, readers, properties.maxPayloadSize().toBytes());
    }
}
