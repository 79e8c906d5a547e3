package com.example;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

@Component
class OrderRepository {

    private final JdbcClient jdbc;

    OrderRepository(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    void save(Order order) {
        jdbc.sql("INSERT INTO orders VALUES (?)").param(order.id()).update();
    }
}
