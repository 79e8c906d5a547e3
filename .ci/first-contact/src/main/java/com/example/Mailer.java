package com.example;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

@Component
class Mailer {

    private final JdbcClient jdbc;

    Mailer(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    void send(SendReceipt job) {
        jdbc.sql("INSERT INTO receipts VALUES (?)").param(job.orderId()).update();
    }
}
