package dev.txqueue.sample;

import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.DataClassRowMapper;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

@Repository
class OrderRepository {

    private static final RowMapper<Order> ROW = new DataClassRowMapper<>(Order.class);

    private final JdbcClient jdbc;

    OrderRepository(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    Order insert(String product, int quantity) {
        return jdbc.sql("""
                        INSERT INTO orders (product, quantity, total_cents)
                        SELECT name, :quantity, price_cents * :quantity FROM products WHERE name = :product
                        RETURNING *""")
                .param("product", product)
                .param("quantity", quantity)
                .query(ROW)
                .optional()
                .orElseThrow(() -> new UnavailableProductException("The shop sells no " + product));
    }

    void takeFromStock(Order order) {
        int updated = jdbc.sql(
                        "UPDATE products SET stock = stock - :quantity WHERE name = :product AND stock >= :quantity")
                .paramSource(order)
                .update();
        if (updated == 0) {
            throw new UnavailableProductException("The " + order.product() + " is out of stock");
        }
    }

    void returnToStock(long orderId) {
        jdbc.sql("UPDATE products p SET stock = stock + o.quantity FROM orders o WHERE o.id = ? AND p.name = o.product")
                .param(orderId)
                .update();
    }

    /** Returns false, and changes nothing, if the order is paid or cancelled already. */
    boolean updateUnpaid(long id, Order.Status status) {
        int updated = jdbc.sql("UPDATE orders SET status = ? WHERE id = ? AND status NOT IN ('PAID', 'CANCELLED')")
                .params(status.name(), id)
                .update();
        return updated == 1;
    }

    Optional<Order> find(long id) {
        return jdbc.sql("SELECT * FROM orders WHERE id = ?")
                .param(id)
                .query(ROW)
                .optional();
    }

    List<Order> latest() {
        return jdbc.sql("SELECT * FROM orders ORDER BY id DESC LIMIT 50")
                .query(ROW)
                .list();
    }
}
