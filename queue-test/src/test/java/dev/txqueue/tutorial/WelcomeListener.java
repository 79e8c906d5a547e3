package dev.txqueue.tutorial;

import dev.txqueue.QueueListener;
import org.springframework.stereotype.Component;

@Component
record WelcomeListener(Mailer mailer) {

    @QueueListener("welcomes")
    void greet(Welcome welcome) {
        mailer.send(welcome.email(), "Welcome!");
    }
}
