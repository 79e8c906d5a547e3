package dev.txqueue.internal.web;

import dev.txqueue.internal.web.protocol.LateResult;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import tools.jackson.databind.json.JsonMapper;

/**
 * Answers a request that has given up its thread. A second dispatch would face the application's security filters again,
 * with the messages already leased. A write from just any thread could race with the headers that those filters add on
 * their way out, so it waits until the server calls for it.
 */
final class LateResponse<T> implements AsyncListener, WriteListener {

    private final AsyncContext async;
    private final ServletOutputStream out;
    private final CompletableFuture<T> result;
    private final Function<T, byte[]> json;
    private boolean written;

    private LateResponse(AsyncContext async, LateResult<T> late, JsonMapper mapper) throws IOException {
        this.async = async;
        out = async.getResponse().getOutputStream();
        json = late.view().andThen(mapper::writeValueAsBytes);
        result = late.start().get();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // it fails only if the request has ended
    static <T> void send(LateResult<T> late, JsonMapper mapper, HttpServletRequest request) throws IOException {
        AsyncContext async = request.startAsync();
        async.setTimeout(0);
        LateResponse<T> response = new LateResponse<>(async, late, mapper);
        async.addListener(response);
        response.result.whenComplete((value, error) -> async.start(() -> response.out.setWriteListener(response)));
    }

    @Override
    public void onWritePossible() throws IOException {
        if (!written) {
            written = true;
            write((HttpServletResponse) async.getResponse());
        }
        if (out.isReady()) {
            async.complete();
        }
    }

    private void write(HttpServletResponse response) throws IOException {
        try {
            RequestRouter.write("application/json", json.apply(result.join()), response);
        } catch (RuntimeException e) {
            TxQueueServlet.refuse(
                    e instanceof CompletionException && e.getCause() != null ? e.getCause() : e, response);
        }
    }

    @Override
    public void onError(Throwable error) {
        async.complete();
    }

    @Override
    public void onError(AsyncEvent event) {
        async.complete();
    }

    @Override
    public void onComplete(AsyncEvent event) {
        result.cancel(false);
    }

    @Override
    public void onTimeout(AsyncEvent event) {}

    @Override
    public void onStartAsync(AsyncEvent event) {}
}
