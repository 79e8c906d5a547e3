package dev.txqueue.benchmarks.contender;

/** The software under test. */
public enum Library {
    TXQUEUE("txqueue", "TxQueue"),
    DB_SCHEDULER("db-scheduler", "db-scheduler"),
    JOBRUNR("jobrunr", "JobRunr"),
    TRANSACTION_OUTBOX("transaction-outbox", "transaction-outbox"),
    MODULITH("modulith", "Spring Modulith"),
    NAMASTACK("namastack", "namastack-outbox"),
    GRAPHILE("graphile-worker", "graphile-worker"),
    QUARTZ("quartz", "Quartz"),
    DBOS("dbos", "DBOS"),
    JDBC("jdbc", "Bare JDBC"),
    KAFKA("kafka-producer", "Plain Kafka producer");

    private final String id;
    private final String label;

    Library(String id, String label) {
        this.id = id;
        this.label = label;
    }

    public String id() {
        return id;
    }

    public String label() {
        return label;
    }

    public boolean isPeer() {
        return this != TXQUEUE && this != JDBC && this != KAFKA;
    }
}
