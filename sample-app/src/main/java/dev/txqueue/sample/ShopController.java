package dev.txqueue.sample;

import dev.txqueue.MessageDetails;
import dev.txqueue.MessageState;
import dev.txqueue.QueueAdmin;
import dev.txqueue.sample.PaymentProvider.Card;
import dev.txqueue.sample.SalesReport.DailySales;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Positive;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.MethodArgumentNotValidException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class ShopController {

    record OrderView(Order order, List<String> timeline) {}

    record NewPayment(@NotNull Card card) {}

    record NewReport(@Positive @Max(366) int days) {}

    record ReportView(long id, MessageState state, MessageDetails.@Nullable Progress progress) {}

    private final Orders orders;
    private final OrderRepository repository;
    private final Timeline timeline;
    private final SalesReport report;
    private final QueueAdmin admin;

    ShopController(Orders orders, OrderRepository repository, Timeline timeline, SalesReport report, QueueAdmin admin) {
        this.orders = orders;
        this.repository = repository;
        this.timeline = timeline;
        this.report = report;
        this.admin = admin;
    }

    @PostMapping("/orders")
    @ResponseStatus(HttpStatus.CREATED)
    Order place(@RequestBody @Valid NewOrder request) {
        return orders.place(request);
    }

    @GetMapping("/orders")
    List<Order> latestOrders() {
        return repository.latest();
    }

    @GetMapping("/orders/{id}")
    OrderView order(@PathVariable long id) {
        return new OrderView(existingOrder(id), timeline.of(id));
    }

    @PostMapping("/orders/{id}/payments")
    @ResponseStatus(HttpStatus.ACCEPTED)
    void pay(@PathVariable long id, @RequestBody @Valid NewPayment payment) {
        Order order = existingOrder(id);
        if (order.status() == Order.Status.PAID || !orders.offerCard(order, payment.card())) {
            throw new ResponseStatusException(HttpStatus.CONFLICT, "Order " + id + " is paid or cancelled already");
        }
    }

    @PostMapping("/reports")
    @ResponseStatus(HttpStatus.ACCEPTED)
    Map<String, Long> requestReport(@RequestBody @Valid NewReport request) {
        return Map.of("id", report.request(request.days()));
    }

    @GetMapping("/reports/{id}")
    ReportView report(@PathVariable long id) {
        return admin.find(id)
                .filter(message -> message.queue().equals("reports"))
                .map(message -> new ReportView(id, message.state(), message.progress()))
                .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no report " + id));
    }

    @GetMapping("/sales")
    List<DailySales> sales() {
        return report.lines();
    }

    @ExceptionHandler
    ProblemDetail unavailable(UnavailableProductException e) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.CONFLICT, e.getMessage());
    }

    @ExceptionHandler
    ProblemDetail invalid(MethodArgumentNotValidException e) {
        String faults = e.getFieldErrors().stream()
                .map(error -> error.getField() + " " + error.getDefaultMessage())
                .collect(Collectors.joining("; "));
        return ProblemDetail.forStatusAndDetail(HttpStatus.BAD_REQUEST, faults);
    }

    private Order existingOrder(long id) {
        return repository
                .find(id)
                .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no order " + id));
    }
}
