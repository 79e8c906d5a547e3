package dev.txqueue.sample;

import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Positive;
import java.time.ZoneId;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class BackOfficeController {

    record Customer(@NotNull ZoneId zone) {}

    record Price(@Positive @Max(1_000_000) int cents) {}

    private static final String NAME = "{name:[a-z]{1,40}}";

    private final Customers customers;
    private final Catalog catalog;

    BackOfficeController(Customers customers, Catalog catalog) {
        this.customers = customers;
        this.catalog = catalog;
    }

    @PutMapping("/customers/" + NAME)
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void save(@PathVariable String name, @RequestBody @Valid Customer customer) {
        customers.save(name, customer.zone());
    }

    @DeleteMapping("/customers/" + NAME)
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(@PathVariable String name) {
        if (!customers.delete(name)) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no customer " + name);
        }
    }

    @PutMapping("/products/" + NAME + "/price")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void changePrice(@PathVariable String name, @RequestBody @Valid Price price) {
        catalog.changePrice(name, price.cents());
    }

    @ExceptionHandler
    ProblemDetail unknown(UnavailableProductException e) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.NOT_FOUND, e.getMessage());
    }
}
