package dev.txqueue.internal.listener;

import static java.util.Objects.requireNonNull;

import dev.txqueue.internal.handler.HandlerTransaction;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.store.admin.Inspection;
import dev.txqueue.internal.workflow.WorkflowRunner;
import java.util.Optional;
import java.util.function.LongFunction;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.core.MethodParameter;
import org.springframework.transaction.support.TransactionOperations;
import tools.jackson.databind.json.JsonMapper;

/** Makes a handler of each listener, or refuses one that cannot work. */
public final class MethodHandlerFactory {

    private final ConfigurableListableBeanFactory beans;
    private final Codecs codecs;
    private final JsonMapper mapper;
    private final DataSource dataSource;
    private final WorkflowRunner workflows;
    private final LongFunction<Optional<Inspection.Letter>> deadLetters;

    /** @param dataSource the one on which the application's transactions reach the queue's database */
    public MethodHandlerFactory(
            ConfigurableListableBeanFactory beans,
            Codecs codecs,
            JsonMapper mapper,
            DataSource dataSource,
            Sessions side,
            Inspection inspection,
            WorkflowRunner workflows) {
        this.workflows = workflows;
        this.beans = beans;
        this.codecs = codecs;
        this.mapper = mapper;
        this.dataSource = dataSource;
        this.deadLetters = id -> side.transact(session -> inspection.deadLetter(session, id));
    }

    MethodHandler create(ListenerMethod listener) {
        Signature signature = new Signature(listener, new EmbeddedValueResolver(beans));
        MethodParameter parameter = signature.payloadParameter();
        PayloadReader payloads = parameter == null
                ? null
                : new PayloadReader(
                        listener, parameter, requireNonNull(signature.payloadType()), codecs, mapper, beans);
        TransactionOperations operations = ListenerTransaction.of(listener, beans, dataSource);
        ListenerBean bean = new ListenerBean(listener, beans);
        HandlerTransaction transaction =
                operations == null ? null : TransactionAdvice.place(listener, bean, operations);
        return new MethodHandler(listener, signature, payloads, bean, transaction, deadLetters, workflows);
    }
}
