package dev.txqueue.internal.json;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.AnnotationIntrospector;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.TypeSerializer;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.ValueSerializerModifier;
import tools.jackson.databind.ser.std.DelegatingSerializer;

/** A copy of the application's mapper, without the settings that lose data or refuse another version's JSON. */
public final class StorageMapper {

    private static final Set<Include> LOSSY = EnumSet.of(Include.NON_ABSENT, Include.NON_EMPTY, Include.NON_DEFAULT);

    private StorageMapper() {}

    public static JsonMapper from(JsonMapper application) {
        JsonMapper.Builder builder = application.rebuild();
        AnnotationIntrospector annotations = builder.annotationIntrospector();
        return builder.disable(SerializationFeature.INDENT_OUTPUT)
                // Escaped surrogates survive even when they are unpaired.
                .disable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
                // Errors must not quote the payload.
                .disable(StreamReadFeature.INCLUDE_SOURCE_IN_LOCATION)
                // The class may have gained or lost a field since the message was written.
                .disable(
                        DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                        DeserializationFeature.FAIL_ON_IGNORED_PROPERTIES,
                        DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                        DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
                        DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
                .disable(
                        DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE,
                        DateTimeFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE)
                .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
                .changeDefaultPropertyInclusion(StorageMapper::lossless)
                .annotationIntrospector(AnnotationIntrospector.pair(new LosslessInclusion(annotations), annotations))
                .addModule(new SimpleModule(StorageMapper.class.getName()).setSerializerModifier(new Serializers()))
                .build();
    }

    /** An empty list or string that is left out comes back as null, and a map's null does not come back at all. */
    private static JsonInclude.Value lossless(JsonInclude.Value inclusion) {
        JsonInclude.Value entries = inclusion.withContentInclusion(Include.ALWAYS);
        return LOSSY.contains(inclusion.getValueInclusion()) ? entries.withValueInclusion(Include.NON_NULL) : entries;
    }

    private static final class LosslessInclusion extends NopAnnotationIntrospector {

        private static final long serialVersionUID = 1;

        private final AnnotationIntrospector declared;

        LosslessInclusion(AnnotationIntrospector declared) {
            this.declared = declared;
        }

        @Override
        public JsonInclude.Value findPropertyInclusion(MapperConfig<?> config, Annotated annotated) {
            JsonInclude.Value inclusion = declared.findPropertyInclusion(config, annotated);
            return inclusion == null ? JsonInclude.Value.empty() : lossless(inclusion);
        }
    }

    private static final class Serializers extends ValueSerializerModifier {

        private static final long serialVersionUID = 1;

        @Override
        public ValueSerializer<?> modifySerializer(
                SerializationConfig config, BeanDescription.Supplier bean, ValueSerializer<?> serializer) {
            if (Jackson2.owns(bean.getBeanClass())
                    && serializer.getClass().getName().startsWith("tools.jackson.")) {
                throw new IllegalArgumentException(
                        bean.getBeanClass().getName() + " would lose its content. " + Jackson2.ADVICE);
            }
            return bean.getClassAnnotations().has(JsonTypeInfo.class) ? new WithTypeId(serializer) : serializer;
        }

        @Override
        public ValueSerializer<?> modifyEnumSerializer(
                SerializationConfig config,
                JavaType type,
                BeanDescription.Supplier bean,
                ValueSerializer<?> serializer) {
            return modifySerializer(config, bean, serializer);
        }
    }

    /** Jackson writes a type id only where the declared type asks for one, which an erased {@code T} never does. */
    private static final class WithTypeId extends DelegatingSerializer {

        private volatile @Nullable TypeSerializer ids;

        WithTypeId(ValueSerializer<?> plain) {
            super(plain);
        }

        @Override
        protected ValueSerializer<Object> newDelegatingInstance(ValueSerializer<?> plain) {
            return new WithTypeId(plain);
        }

        @Override
        public void serialize(Object value, JsonGenerator json, SerializationContext context) {
            TypeSerializer found = ids;
            if (found == null && !isUnwrappingSerializer()) {
                found = context.findTypeSerializer(context.constructType(value.getClass()));
                ids = found;
            }
            if (found == null) {
                super.serialize(value, json, context);
            } else {
                serializeWithType(value, json, context, found);
            }
        }
    }
}
