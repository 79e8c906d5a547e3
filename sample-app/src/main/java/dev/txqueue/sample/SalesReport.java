package dev.txqueue.sample;

import dev.txqueue.Delivery;
import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.DataClassRowMapper;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** A long job, started by hand or by cron. Stop the shop while it runs, and the next start resumes it. */
@Component
class SalesReport {

    record BuildReport(LocalDate lastDay, int days) {}

    record DailySales(LocalDate day, long orders, long totalCents) {}

    private static final RowMapper<DailySales> ROW = new DataClassRowMapper<>(DailySales.class);
    private static final Logger log = LoggerFactory.getLogger(SalesReport.class);

    private final JdbcClient jdbc;
    private final Outbox outbox;
    private final Duration step;

    SalesReport(JdbcClient jdbc, Outbox outbox, @Value("${shop.report-step}") Duration step) {
        this.jdbc = jdbc;
        this.outbox = outbox;
        this.step = step;
    }

    /** Returns the id of the message, under which its progress can be found. */
    long request(int days) {
        return outbox.send("reports", new BuildReport(LocalDate.now(ZoneOffset.UTC), days))
                .id();
    }

    @QueueListener(value = "nightly-report", cron = "0 30 2 * * *", zone = "Europe/Berlin")
    void nightly() {
        request(30);
    }

    @QueueListener("reports")
    void build(BuildReport report, Delivery delivery) throws InterruptedException {
        int done = delivery.lastCheckpoint(Integer.class).orElse(0);
        log.info("Report {} starts with {} of {} days done", delivery.id(), done, report.days());
        while (done < report.days()) {
            delivery.throwIfStopped();
            summarize(report.lastDay().minusDays(done));
            done++;
            delivery.checkpoint(done);
            delivery.progress(done, report.days());
        }
        delivery.log("Summarized " + report.days() + " days");
        log.info("Report {} is finished", delivery.id());
    }

    List<DailySales> lines() {
        return jdbc.sql("SELECT * FROM daily_sales ORDER BY day DESC")
                .query(ROW)
                .list();
    }

    /** An upsert, because a crash just before the checkpoint repeats the step. */
    private void summarize(LocalDate day) throws InterruptedException {
        Thread.sleep(step.toMillis());
        jdbc.sql("""
                        INSERT INTO daily_sales
                        SELECT :day, count(*), coalesce(sum(total_cents), 0) FROM orders
                        WHERE status = 'PAID' AND placed_at >= :start AND placed_at < :end
                        ON CONFLICT (day) DO UPDATE SET orders = excluded.orders, total_cents = excluded.total_cents""")
                .param("day", day)
                .param("start", day.atStartOfDay().atOffset(ZoneOffset.UTC))
                .param("end", day.plusDays(1).atStartOfDay().atOffset(ZoneOffset.UTC))
                .update();
    }
}
