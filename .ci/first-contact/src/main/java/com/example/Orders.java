package com.example;

import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Orders {

    private final OrderRepository repository;
    private final Outbox outbox;
    private final Mailer mailer;

    Orders(OrderRepository repository, Outbox outbox, Mailer mailer) {
        this.repository = repository;
        this.outbox = outbox;
        this.mailer = mailer;
    }

    @Transactional
    public void place(Order order) {
        repository.save(order);
        outbox.send("receipts", new SendReceipt(order.id())); // commits or rolls back with the order
    }

    @QueueListener("receipts")
    public void sendReceipt(SendReceipt job) {
        mailer.send(job);
    }
}
