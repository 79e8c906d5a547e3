package dev.txqueue.benchmarks.peer;

import com.gruelbox.transactionoutbox.DefaultInvocationSerializer;
import com.gruelbox.transactionoutbox.DefaultPersistor;
import com.gruelbox.transactionoutbox.Dialect;
import com.gruelbox.transactionoutbox.Instantiator;
import com.gruelbox.transactionoutbox.Submitter;
import com.gruelbox.transactionoutbox.ThreadLocalContextTransactionManager;
import com.gruelbox.transactionoutbox.TransactionManager;
import com.gruelbox.transactionoutbox.TransactionOutbox;
import dev.txqueue.benchmarks.contender.Contender;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.contender.Shop;
import dev.txqueue.benchmarks.contender.Tally;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** transaction-outbox on its own transaction manager, which batches a transaction's sends. */
public final class TransactionOutboxContender implements Contender {

    private final Shop shop;
    private final HeldExecutor executor;
    private final ThreadLocalContextTransactionManager transactions;
    private final Handler sender;

    public TransactionOutboxContender(Setup setup, Shop shop) {
        this.shop = shop;
        executor = new HeldExecutor(setup.listener());
        transactions = TransactionManager.fromDataSource(shop.pool());
        Handler handler = new ShopHandler(shop, transactions);
        sender = TransactionOutbox.builder()
                .transactionManager(transactions)
                .persistor(DefaultPersistor.builder()
                        .dialect(Dialect.POSTGRESQL_9)
                        .serializer(DefaultInvocationSerializer.builder()
                                .serializableTypes(Set.of(Order.class))
                                .build())
                        .build())
                .instantiator(Instantiator.using(type -> handler))
                .submitter(Submitter.withExecutor(executor))
                .serializeMdc(false)
                .build()
                .schedule(Handler.class);
    }

    @Override
    public void load(List<Order> orders) {
        transactions.inTransactionReturns(transaction -> {
            orders.forEach(sender::handle);
            return orders.size();
        });
    }

    @Override
    public long place(Order order) {
        try {
            return transactions.inTransactionReturnsThrows(transaction -> {
                shop.insert(order, transaction.connection());
                sender.handle(order);
                return Tally.now();
            });
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void startWorkers() {
        executor.release();
    }

    @Override
    public void close() {
        executor.stop();
    }

    /** The library sends by recording a call to an interface. */
    public interface Handler {
        void handle(Order order);
    }

    public record ShopHandler(Shop shop, ThreadLocalContextTransactionManager transactions) implements Handler {

        @Override
        public void handle(Order order) {
            try {
                transactions.requireTransaction(transaction -> shop.handle(order, transaction.connection()));
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
