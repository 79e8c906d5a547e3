package dev.txqueue.wiring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.proxies;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.resource;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import dev.txqueue.DeadLetterListener;
import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;
import org.springframework.aot.generate.GenerationContext;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.beans.factory.aot.AotServices;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.util.ClassUtils;

class RuntimeHintsTest {

    private static final Path RESOURCES = Path.of("src/main/resources");
    private static final Path SOURCES = Path.of("src/main/java");

    private final RuntimeHints hints = new RuntimeHints();

    RuntimeHintsTest() {
        ours(RuntimeHintsRegistrar.class).registerHints(hints, getClass().getClassLoader());
    }

    @Test
    void everyFileIsIncluded() throws Exception {
        assertThat(files(RESOURCES, "dev"))
                .anyMatch(file -> file.endsWith("index.html"))
                .allMatch(file -> resource().forResource(file).test(hints));
    }

    @Test
    void everyRecordOfTheApiTheSettingsAndTheRoutesCanBeBound() throws Exception {
        Path classes = Path.of(
                Outbox.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        List<Class<?>> records = new ArrayList<>();
        for (String file : files(classes, "dev")) {
            if (file.matches("dev/txqueue/([^/]*|autoconfigure/.*Properties.*|internal/web/.*)\\.class")) {
                records.add(Class.forName(
                        file.replace(".class", "").replace('/', '.'),
                        false,
                        getClass().getClassLoader()));
            }
        }
        records.removeIf(type -> !type.isRecord());
        assertThat(records).hasSizeGreaterThan(40).allMatch(this::canBeBound);
    }

    @Test
    void everyClassThatIsLookedForByNameIsKnown() throws Exception {
        Pattern named = Pattern.compile("(?:isPresent|forName|require)\\(\\s*\"([a-z]+\\.[\\w.$]+)\"");
        List<String> names = new ArrayList<>();
        for (String file : files(SOURCES, "dev")) {
            if (!file.contains("/aot/")) {
                named.matcher(Files.readString(SOURCES.resolve(file)))
                        .results()
                        .forEach(found -> names.add(found.group(1)));
            }
        }
        // Only a class that the application has needs a hint.
        names.removeIf(name -> !ClassUtils.isPresent(name, null));
        assertThat(names)
                .contains("sun.misc.Unsafe", "reactor.core.publisher.Mono")
                .allMatch(name -> reflection().onType(TypeReference.of(name)).test(hints));
    }

    @Test
    void transactionsThreadsAndConnectionsCanBeReached() {
        assertThat(hints)
                .matches(reflection().onMethodInvocation(AbstractPlatformTransactionManager.class, "doRollback"))
                .matches(reflection().onMethodInvocation(ConnectionHolder.class, "isTransactionActive"))
                .matches(reflection().onMethodInvocation(DataSourceTransactionManager.class, "getDataSource"))
                .matches(reflection().onFieldAccess(Thread.class, "threadLocals"))
                .matches(reflection().onFieldAccess(Thread.class, "inheritableThreadLocals"))
                .matches(proxies().forInterfaces(Connection.class))
                .matches(proxies().forInterfaces(PreparedStatement.class))
                .matches(proxies().forInterfaces(DatabaseMetaData.class));
    }

    @Test
    void listenersCanBeCalledWithEverySubtypeOfTheirPayloadsAndReplies() {
        DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
        beans.registerBeanDefinition("shop", new RootBeanDefinition(Shop.class));
        GenerationContext generation = Mockito.mock();
        Mockito.when(generation.getRuntimeHints()).thenReturn(hints);

        ours(BeanRegistrationAotProcessor.class)
                .processAheadOfTime(RegisteredBean.of(beans, "shop"))
                .applyTo(generation, null);

        assertThat(List.of("order", "lost", "inherited"))
                .allMatch(name ->
                        reflection().onMethodInvocation(Shop.class, name).test(hints));
        assertThat(List.of(Order.class, Card.class, Parcel.class, Receipt.class, Refund.class))
                .allMatch(this::canBeBound);
        assertThat(canBeBound(Unrelated.class)).isFalse();
    }

    private boolean canBeBound(Class<?> type) {
        return reflection()
                .onType(type)
                .withMemberCategories(
                        MemberCategory.INVOKE_DECLARED_CONSTRUCTORS, MemberCategory.ACCESS_DECLARED_FIELDS)
                .test(hints);
    }

    private static <T> T ours(Class<T> service) {
        return AotServices.factories().load(service).stream()
                .filter(it -> it.getClass().getName().startsWith("dev.txqueue."))
                .findFirst()
                .orElseThrow();
    }

    private static List<String> files(Path root, String folder) throws Exception {
        try (Stream<Path> files = Files.walk(root.resolve(folder))) {
            return files.filter(Files::isRegularFile)
                    .map(file -> root.relativize(file).toString().replace('\\', '/'))
                    .toList();
        }
    }

    record Order(Payment payment) {}

    sealed interface Payment {}

    record Card(String brand) implements Payment {}

    @JsonSubTypes(@JsonSubTypes.Type(Parcel.class))
    interface Shipment {}

    record Parcel(int grams) implements Shipment {}

    record Receipt(long id) {}

    record Refund(long id) {}

    record Unrelated(long id) {}

    static class Base<T> {

        @QueueListener(value = "refunds", batchSize = 10)
        void inherited(List<T> payloads) {}
    }

    static class Shop extends Base<Refund> {

        @QueueListener("orders")
        CompletableFuture<Receipt> order(Order order) {
            return CompletableFuture.completedFuture(new Receipt(1));
        }

        @DeadLetterListener("shipments")
        void lost(Shipment shipment) {}

        void other(Unrelated unrelated) {}
    }
}
