package dev.txqueue.tutorial;

import dev.txqueue.Outbox;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class SignUps {

    private final Outbox outbox;
    private final JdbcClient jdbc;

    SignUps(Outbox outbox, JdbcClient jdbc) {
        this.outbox = outbox;
        this.jdbc = jdbc;
    }

    @Transactional
    public void signUp(String email) {
        outbox.send("welcomes", new Welcome(email));
        jdbc.sql("INSERT INTO subscriber (email) VALUES (?)").param(email).update();
    }
}
