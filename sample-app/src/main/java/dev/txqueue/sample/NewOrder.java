package dev.txqueue.sample;

import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Positive;

record NewOrder(
        @NotNull @Pattern(regexp = "[a-z]{1,40}") String product,
        @Positive @Max(100) int quantity,
        @NotNull PaymentProvider.Card card) {}
