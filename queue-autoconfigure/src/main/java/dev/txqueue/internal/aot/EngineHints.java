package dev.txqueue.internal.aot;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.core.type.ClassMetadata;
import org.springframework.core.type.classreading.MetadataReaderFactory;
import org.springframework.core.type.classreading.SimpleMetadataReaderFactory;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.util.ClassUtils;

/** TxQueue's own files, records, proxies and reflection. */
final class EngineHints implements RuntimeHintsRegistrar {

    /** Classes whose presence switches something on. */
    private static final List<String> LOOKED_FOR = List.of(
            "com.mysql.cj.jdbc.JdbcConnection",
            "jakarta.validation.Validator",
            "kotlinx.coroutines.reactor.MonoKt",
            "org.flywaydb.database.mysql.MySQLDatabaseType",
            "org.flywaydb.database.postgresql.PostgreSQLDatabaseType",
            "org.h2.jdbc.JdbcConnection",
            "org.mariadb.jdbc.Connection",
            "org.postgresql.PGConnection",
            "org.springframework.amqp.rabbit.connection.ConnectionFactory",
            "org.springframework.kafka.core.ProducerFactory",
            "reactor.core.publisher.Mono");

    private static final List<String> TRANSACTION_MANAGERS = List.of(
            "org.springframework.jdbc.datasource.DataSourceTransactionManager",
            "org.springframework.orm.jpa.JpaTransactionManager",
            "org.springframework.orm.jpa.hibernate.HibernateTransactionManager");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        Stream.of("schema", "internal/sql", "internal/web/dashboard")
                .forEach(folder -> hints.resources().registerPattern("dev/txqueue/" + folder + "/**"));
        hints.resources().registerPattern("dev/txqueue/internal/web/*.yaml");
        for (Class<?> proxied : List.of(Connection.class, PreparedStatement.class, DatabaseMetaData.class)) {
            hints.proxies().registerJdkProxy(proxied);
            hints.reflection().registerType(proxied, MemberCategory.INVOKE_PUBLIC_METHODS);
        }
        LOOKED_FOR.forEach(name -> hints.reflection().registerTypeIfPresent(loader, name));
        records(hints.reflection(), loader);
        transactions(hints.reflection(), loader);
        threads(hints.reflection());
    }

    /** What is bound from settings and requests, or written as JSON. */
    private static void records(ReflectionHints hints, @Nullable ClassLoader loader) {
        List<String> patterns = new ArrayList<>(List.of("*", "autoconfigure/settings/*Properties*"));
        if (ClassUtils.isPresent("jakarta.servlet.Servlet", loader)) {
            patterns.add("internal/web/**/*");
        }
        MetadataReaderFactory classes = new SimpleMetadataReaderFactory(loader);
        try {
            for (String pattern : patterns) {
                for (Resource file : new PathMatchingResourcePatternResolver(loader)
                        .getResources("classpath*:dev/txqueue/" + pattern + ".class")) {
                    ClassMetadata type = classes.getMetadataReader(file).getClassMetadata();
                    if (Record.class.getName().equals(type.getSuperClassName())) {
                        new BindingReflectionHintsRegistrar()
                                .registerReflectionHints(
                                        hints, ClassUtils.resolveClassName(type.getClassName(), loader));
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void transactions(ReflectionHints hints, @Nullable ClassLoader loader) {
        hints.registerType(
                AbstractPlatformTransactionManager.class,
                type -> type.withMethod(
                        "doRollback", TypeReference.listOf(DefaultTransactionStatus.class), ExecutableMode.INVOKE));
        hints.registerType(
                ConnectionHolder.class,
                type -> type.withMethod("isTransactionActive", List.of(), ExecutableMode.INVOKE));
        for (String manager : TRANSACTION_MANAGERS) {
            hints.registerTypeIfPresent(
                    loader, manager, type -> type.withMethod("getDataSource", List.of(), ExecutableMode.INVOKE));
        }
    }

    private static void threads(ReflectionHints hints) {
        hints.registerType(
                Thread.class,
                type -> type.withField("threadLocals")
                        .withField("inheritableThreadLocals")
                        .withMethod("ofVirtual", List.of(), ExecutableMode.INVOKE));
        hints.registerType(TypeReference.of("java.lang.Thread$Builder"), MemberCategory.INVOKE_PUBLIC_METHODS);
        hints.registerType(TypeReference.of("java.lang.ThreadLocal$ThreadLocalMap"), type -> type.withField("table"));
        hints.registerType(
                TypeReference.of("sun.misc.Unsafe"),
                type -> type.withField("theUnsafe").withMembers(MemberCategory.INVOKE_PUBLIC_METHODS));
    }
}
