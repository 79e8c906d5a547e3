package dev.txqueue.tutorial;

import java.util.List;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** The application of docs/tutorial.md. */
@SpringBootApplication
class NewsletterApplication {

    public static void main(String[] args) {
        SpringApplication.run(NewsletterApplication.class, args);
    }

    @Bean
    CommandLineRunner signUpEach(SignUps signUps) {
        return emails -> List.of(emails).forEach(signUps::signUp);
    }
}
