package dev.txqueue.internal.web.protocol;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What an operation returns in place of a result that has to be waited for.
 *
 * @param start begins the wait, once the request has given up its thread. Its future is cancelled if the client has gone
 * @param view makes the answer, on a thread of the server's
 */
public record LateResult<T>(Supplier<CompletableFuture<T>> start, Function<T, Object> view) {}
