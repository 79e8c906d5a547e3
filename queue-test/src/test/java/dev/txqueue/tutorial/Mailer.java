package dev.txqueue.tutorial;

import org.springframework.stereotype.Component;

@Component
class Mailer {

    void send(String to, String text) {
        System.out.println("To " + to + ": " + text);
    }
}
