package dev.txqueue.faults.node;

import com.zaxxer.hikari.HikariDataSource;
import dev.txqueue.QueueAdmin;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Scanner;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the harness's numbered commands from standard input, each on a thread of its own, and answers yes or no. */
record Console(Sender sender, Gate gate, Takeover takeover, QueueAdmin admin, HikariDataSource pool) {

    private static final Logger log = LoggerFactory.getLogger(Console.class);

    /** Returns when the harness has gone. */
    void serve() {
        ExecutorService threads = Executors.newCachedThreadPool();
        Journal.write("ready");
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII))
                .lines()
                .forEach(line -> threads.execute(() -> answer(line)));
    }

    private void answer(String line) {
        Scanner words = new Scanner(line);
        String number = words.next();
        boolean done = false;
        try {
            done = run(words.next(), words);
        } catch (Exception e) {
            log.warn("'{}' failed: {}", line, e.toString());
        }
        Journal.write("answer " + number + " " + done);
    }

    private boolean run(String command, Scanner arguments) throws InterruptedException, SQLException {
        return switch (command) {
            case "send" -> {
                sender.send(Order.read(arguments));
                yield true;
            }
            case "declare-schedules" -> {
                sender.declareSchedules();
                yield true;
            }
            case "hold-deliveries" -> gate.close(Duration.parse(arguments.next()));
            case "catch-holder" -> takeover.catchHolder(Takeover.Place.valueOf(arguments.next()));
            case "release-holder" -> takeover.releaseHolder();
            case "expect-successor" -> takeover.expectSuccessor(arguments.nextInt());
            case "await-successor" -> takeover.awaitSuccessor();
            case "release-successor" -> takeover.releaseSuccessor();
            case "drain-pool" -> {
                hold(pool.getMaximumPoolSize(), Duration.parse(arguments.next()));
                yield true;
            }
            case "redrive" -> admin.redrive(arguments.nextLong());
            default -> throw new IllegalArgumentException("Unknown command");
        };
    }

    private void hold(int connections, Duration duration) throws InterruptedException, SQLException {
        if (connections == 0) {
            Thread.sleep(duration.toMillis());
            return;
        }
        try (Connection held = pool.getConnection()) {
            hold(connections - 1, duration);
        }
    }
}
