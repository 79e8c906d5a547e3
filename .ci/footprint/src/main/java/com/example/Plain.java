package com.example;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Starts, asks its database one thing, prints how many milliseconds the JVM has run, and stops. */
@SpringBootApplication
public class Plain {

    public static void main(String[] args) {
        try (ConfigurableApplicationContext context = SpringApplication.run(Plain.class, args)) {
            context.getBean(JdbcClient.class).sql("SELECT 1").query().singleValue();
            System.out.println(java.lang.management.ManagementFactory.getRuntimeMXBean().getUptime());
        }
    }
}
