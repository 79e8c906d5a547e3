package dev.txqueue.benchmarks.contender;

import com.zaxxer.hikari.HikariDataSource;
import java.util.HashMap;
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
final class BootApplication {

    private BootApplication() {}

    /** All contenders share a class path, so each keeps out the auto-configuration in its rival's package. */
    static ConfigurableApplicationContext start(
            Shop shop, String rivalPackage, Map<String, String> properties, Consumer<GenericApplicationContext> beans) {
        String excluded = ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> name.startsWith(rivalPackage))
                .collect(Collectors.joining(","));
        ApplicationContextInitializer<GenericApplicationContext> initializer = context -> {
            context.registerBean("dataSource", HikariDataSource.class, shop::pool);
            beans.accept(context);
        };
        return new SpringApplicationBuilder(BootApplication.class)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties(Map.of("spring.autoconfigure.exclude", excluded))
                .properties(new HashMap<String, Object>(properties))
                .initializers(initializer)
                .run();
    }
}
