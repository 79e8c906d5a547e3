package dev.txqueue.benchmarks.contender;

import com.zaxxer.hikari.HikariDataSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** A Spring Boot application on the shop's pool, with metrics on. */
@EnableAutoConfiguration
public final class BootApplication {

    public static final String TXQUEUE = "dev.txqueue";
    public static final String MODULITH = "org.springframework.modulith";
    public static final String NAMASTACK = "io.namastack";
    public static final String TRACING = "org.springframework.boot.micrometer.tracing";

    private static final List<String> OPTIONAL = List.of(TXQUEUE, MODULITH, NAMASTACK, TRACING);

    private BootApplication() {}

    /** All contenders share a class path, so each keeps out the auto-configuration in the packages of the others. */
    public static ConfigurableApplicationContext start(
            Shop shop,
            List<String> ownPackages,
            Map<String, String> properties,
            Consumer<GenericApplicationContext> beans) {
        String excluded = ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> OPTIONAL.stream().anyMatch(name::startsWith))
                .filter(name -> ownPackages.stream().noneMatch(name::startsWith))
                .collect(Collectors.joining(","));
        ApplicationContextInitializer<GenericApplicationContext> initializer = context -> {
            context.registerBean("dataSource", HikariDataSource.class, shop::pool);
            beans.accept(context);
        };
        return new SpringApplicationBuilder(BootApplication.class)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties(
                        Map.of("spring.autoconfigure.exclude", excluded, "spring.main.web-application-type", "none"))
                .properties(new HashMap<String, Object>(properties))
                .initializers(initializer)
                .run();
    }
}
