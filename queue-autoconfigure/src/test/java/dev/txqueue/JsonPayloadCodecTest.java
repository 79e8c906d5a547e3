package dev.txqueue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonBackReference;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonManagedReference;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.json.JSONObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ext.javatime.ser.LocalDateSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** What the codec accepts comes back equal, and it refuses the rest. */
class JsonPayloadCodecTest {

    private static final Card CARD = new Card("4242");
    private static final Cash CASH = new Cash(new BigDecimal("1.10"));
    private static final Times TIMES = new Times(
            OffsetDateTime.parse("2030-01-02T03:04:05.123456789+05:30"),
            ZonedDateTime.parse("2030-07-02T03:04:05+02:00[Europe/Paris]"));

    private static final PayloadCodec CODEC = new JsonPayloadCodec(JsonMapper.shared());

    static Stream<Arguments> comesBackEqual() {
        return Stream.of(
                sentAs(List.of(CARD, CASH, Voucher.GIFT), new TypeReference<List<Payment>>() {}),
                sentAs(List.of(CARD), new TypeReference<List<Card>>() {}),
                sentAs(Set.of(CARD, CASH), new TypeReference<Set<Payment>>() {}),
                sentAs(Map.of("a", CARD, "b", CASH), new TypeReference<Map<String, Payment>>() {}),
                sentAs(Map.of(Size.S, List.of(CARD, CASH)), new TypeReference<Map<Size, List<Payment>>>() {}),
                sentAs(Optional.of(CARD), new TypeReference<Optional<Payment>>() {}),
                sentAs(new Wrapped<>(CARD), new TypeReference<Wrapped<Payment>>() {}),
                sentAs(new Wrapped<>(5L), new TypeReference<Wrapped<Long>>() {}),
                sentAs(
                        new Wrapped<>(new Wrapped<>(List.of(CARD, CASH))),
                        new TypeReference<Wrapped<Wrapped<List<Payment>>>>() {}),
                sentAs(new Chunk<>(List.of(new Dog("a")), Map.of()), new TypeReference<Chunk<Dog>>() {}),
                sentAs(new Payment[] {CARD, CASH}, new TypeReference<Payment[]>() {}),
                sent(new Basket(CARD, List.of(CASH), Optional.of(CASH), CARD)),
                sent(TIMES),
                sent(CASH),
                sent(new Sparse("", List.of())),
                sent(new Loose(Map.of("a", List.of(1, "b", true, 1.5)))),
                sent(new Tree(JsonMapper.shared().readTree("{\"a\":[1,2.5,null]}"))),
                sent(new Bytes(new byte[] {1, 2}, new int[][] {{3}})),
                sent(Node.family()));
    }

    @ParameterizedTest
    @MethodSource
    void comesBackEqual(Object payload, Type type) {
        assertThat(CODEC.decode(CODEC.encode(payload), type))
                .usingRecursiveComparison()
                .isEqualTo(payload);
    }

    @Test
    void aMapMayStandForAClass() {
        assertThat(CODEC.decode(CODEC.encode(Map.of("id", new UUID(1, 2), "payment", CARD)), Receipt.class))
                .isEqualTo(new Receipt(new UUID(1, 2), CARD));
    }

    static Stream<Arguments> isRefused() throws Exception {
        Object jackson2 = com.fasterxml.jackson.databind.node.JsonNodeFactory.instance
                .objectNode()
                .put("a", 1);
        return Stream.of(
                arguments(jackson2, "Jackson 2"),
                arguments(Map.of("tree", jackson2), "Jackson 2"),
                arguments(
                        new Wrapped<>(com.fasterxml.jackson.databind.node.JsonNodeFactory.instance
                                .arrayNode()
                                .add(1)),
                        "Jackson 2"),
                arguments(new OldAnnotations(new Dog("a")), "Jackson 2"),
                arguments(new Wrapped<>(new JSONObject().put("a", 1)), "Wrapped.value"),
                arguments(new Loose(new Dog("a")), "Loose.value"),
                arguments(new Loose(Map.of("id", new UUID(1, 2))), "java.util.UUID"),
                arguments(new Loose(new BigDecimal("0.12345678901234567890123")), "Loose.value"),
                arguments(List.of(new Dog("a"), new Cat("b")), "@JsonTypeInfo"),
                arguments(new Chunk<>(List.of(new Dog("a")), Map.of("b", new Cat("b"))), "Animal"),
                arguments(new Owner(new Dog("a")), "Animal"),
                arguments(new Holder(new Derived()), "Derived"),
                arguments(Map.of(new Dog("a"), 1), "Dog"),
                arguments(new NoCreator(1, 2), "NoCreator"),
                arguments(List.of(new Hidden().hide(7)), "Hidden.secret"),
                arguments(new Login("me", "secret"), "Login.password"),
                arguments(new Query(PageRequest.of(1, 10)), "Pageable"),
                arguments(new PageImpl<>(List.of("a"), PageRequest.of(0, 1), 5), "PageImpl"),
                arguments(new ProxyFactory(new Base()).getProxy(), "proxy"),
                arguments(
                        Proxy.newProxyInstance(
                                Animal.class.getClassLoader(), new Class<?>[] {Runnable.class}, (p, m, a) -> "x"),
                        "proxy"));
    }

    @ParameterizedTest(name = "{index}: {1}")
    @MethodSource
    void isRefused(Object payload, String naming) {
        assertRefused(CODEC, payload, naming);
    }

    @Test
    void aValueThatCameBackDoesNotVouchForOneThatCannot() {
        CODEC.encode(new Loose("text"));
        assertRefused(CODEC, new Loose(new Dog("a")), "Loose.value");
        CODEC.encode(new Login("me", null));
        assertRefused(CODEC, new Login("me", "secret"), "Login.password");
        CODEC.encode(new Graded(null));
        assertRefused(CODEC, new Graded(List.of(Grade.values())), "Graded.grades");

        PayloadCodec writesOnly = new JsonPayloadCodec(JsonMapper.builder()
                .addModule(new SimpleModule()
                        .addSerializer(new LocalDateSerializer(DateTimeFormatter.ofPattern("dd/MM/yyyy"))))
                .build());
        writesOnly.encode(new Due(null));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> writesOnly.encode(new Due(LocalDate.of(2030, 1, 2))))
                .withMessageContainingAll("Due.on", "LocalDate")
                .withMessageNotContaining("2030")
                .withNoCause();
    }

    @Test
    void anOrdinaryRecordIsReadBackOnlyOnce() {
        List<Counted> payloads = Stream.of("a", "b", "c")
                .map(name -> new Counted(name, 1, Size.S, List.of(new Dog(name)), Map.of("k", BigDecimal.ONE)))
                .toList();
        Counted.MADE.set(0);

        payloads.forEach(CODEC::encode);
        CODEC.encode(payloads);

        assertThat(Counted.MADE).hasValue(1);
    }

    @Test
    void whatAClassLeavesOutOnPurposeIsNotMissed() {
        Object back =
                CODEC.decode(CODEC.encode(new Chosen("a", "b", LocalDateTime.of(2030, 1, 2, 3, 4, 5))), Chosen.class);

        assertThat(back).isEqualTo(new Chosen(null, null, LocalDateTime.of(2030, 1, 2, 3, 4)));
    }

    @Test
    void settingsMeantForTheWebLoseNothing() {
        PayloadCodec codec = new JsonPayloadCodec(JsonMapper.builder()
                .defaultTimeZone(TimeZone.getTimeZone("Asia/Tokyo"))
                .changeDefaultPropertyInclusion(it -> it.withValueInclusion(JsonInclude.Include.NON_EMPTY))
                .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
                .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
                .build());

        for (Object payload : List.of(TIMES, new Dog("a"), new Dog(""), new Dog(null))) {
            assertThat(codec.decode(codec.encode(payload), payload.getClass())).isEqualTo(payload);
        }
    }

    @Test
    void aFieldThatTheClassHasGainedGetsItsDefault() {
        assertThat(CODEC.decode("{\"name\":\"a\"}".getBytes(StandardCharsets.UTF_8), Grown.class))
                .isEqualTo(new Grown("a", 0, false, '\0', Optional.empty()));
    }

    private static void assertRefused(PayloadCodec codec, Object payload, String naming) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> codec.encode(payload))
                .withMessageContaining(naming);
    }

    private static Arguments sent(Object payload) {
        return arguments(payload, payload.getClass());
    }

    private static Arguments sentAs(Object payload, TypeReference<?> type) {
        return arguments(payload, type.getType());
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes({@JsonSubTypes.Type(Card.class), @JsonSubTypes.Type(Cash.class), @JsonSubTypes.Type(Voucher.class)})
    interface Payment {}

    record Card(String number) implements Payment {}

    record Cash(BigDecimal amount) implements Payment {}

    enum Voucher implements Payment {
        GIFT
    }

    record Basket(
            Payment first,
            List<Payment> rest,
            Optional<Payment> tip,
            @JsonTypeInfo(use = JsonTypeInfo.Id.NONE) Card saved) {}

    record Receipt(UUID id, Payment payment) {}

    interface Animal {}

    record Dog(String name) implements Animal {}

    record Cat(String name) implements Animal {}

    record Owner(Animal pet) {}

    record Wrapped<T>(T value) {}

    record Chunk<T extends Animal>(List<? extends T> items, Map<String, T> named) {}

    enum Size {
        S
    }

    enum Grade {
        A,
        B;

        @Override
        public String toString() {
            return "passed";
        }
    }

    record Graded(List<Grade> grades) {}

    record Times(OffsetDateTime offset, ZonedDateTime zoned) {}

    record Due(LocalDate on) {}

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    record Sparse(String text, List<String> list) {}

    record Loose(Object value) {}

    record Tree(JsonNode tree) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Bytes(byte[] bytes, int[][] numbers) {}

    record Login(
            String user,

            @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
            String password) {}

    record Query(Pageable page) {}

    record Grown(String name, int count, boolean urgent, char grade, Optional<String> note) {}

    record OldAnnotations(
            @com.fasterxml.jackson.databind.annotation.JsonDeserialize(as = Dog.class)
            Animal pet) {}

    @JsonIgnoreProperties("listed")
    record Chosen(
            @JsonIgnore String marked,
            String listed,
            @JsonFormat(pattern = "yyyy-MM-dd HH:mm") LocalDateTime at) {}

    record Counted(String name, int count, Size size, List<Dog> dogs, Map<String, BigDecimal> prices) {
        static final AtomicInteger MADE = new AtomicInteger();

        Counted {
            MADE.incrementAndGet();
        }
    }

    record Holder(Base base) {}

    public static class Base {
        public int id = 1;
    }

    static class Derived extends Base {
        public int more = 2;
    }

    static class NoCreator {
        public final int sum;

        NoCreator(int one, int other) {
            sum = one + other;
        }

        NoCreator(int one, int other, int third) {
            this(one, other + third);
        }
    }

    static class Hidden {
        private int secret;

        Hidden hide(int value) {
            secret += value;
            return this;
        }
    }

    static class Node {
        @JsonBackReference
        public Node parent;

        @JsonManagedReference
        public List<Node> children = new ArrayList<>();

        static Node family() {
            Node root = new Node();
            root.children.add(new Node());
            root.children.get(0).parent = root;
            return root;
        }
    }
}
