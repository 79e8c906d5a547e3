package dev.txqueue.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.txqueue.BatchFailureException;
import dev.txqueue.Delivery;
import dev.txqueue.QueueListener;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/** The manual's recipe for a broker that has no relay. */
record SqsForwarder(SqsClient sqs, String queueUrl) {

    @QueueListener(value = "orders-out", batchSize = 10)
    void forward(List<byte[]> bodies, List<Delivery> deliveries) {
        List<SendMessageBatchRequestEntry> entries = new ArrayList<>();
        for (int i = 0; i < bodies.size(); i++) {
            Delivery delivery = deliveries.get(i);
            String id = delivery.id() + "@" + delivery.enqueuedAt();
            String key = Objects.requireNonNullElse(delivery.orderingKey(), id);
            // SQS takes only short ASCII names for a group.
            UUID group = UUID.nameUUIDFromBytes(key.getBytes(UTF_8));
            entries.add(SendMessageBatchRequestEntry.builder()
                    .id(Integer.toString(i))
                    .messageBody(new String(bodies.get(i), UTF_8))
                    .messageDeduplicationId(id)
                    .messageGroupId(group.toString())
                    .build());
        }
        Map<Integer, Exception> failures = new HashMap<>();
        for (var failed : sqs.sendMessageBatch(it -> it.queueUrl(queueUrl).entries(entries))
                .failed()) {
            failures.put(Integer.valueOf(failed.id()), new IOException(failed.code()));
        }
        if (!failures.isEmpty()) {
            throw new BatchFailureException(failures);
        }
    }
}
