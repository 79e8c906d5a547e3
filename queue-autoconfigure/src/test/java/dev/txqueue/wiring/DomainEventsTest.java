package dev.txqueue.wiring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.PublishTo;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.databases.TestDatabase;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.FilterType;
import org.springframework.data.domain.AbstractAggregateRoot;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.data.repository.CrudRepository;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;

/** Where {@code @PublishTo} events come from. With no subscriber, each publish leaves one dead letter to count. */
@Execution(ExecutionMode.CONCURRENT)
class DomainEventsTest {

    @PublishTo(value = "parcels", orderingKey = "id")
    record Shipped(long id) {}

    @Test
    void anAggregatesEventsCommitWithItsSave() {
        try (Node node = Application.on(TestDatabase.h2())
                .autoConfigurations(HibernateJpaAutoConfiguration.class)
                .beans(Repositories.class, PersistenceManagedTypes.of(Parcel.class.getName()))
                .settings("spring.jpa.hibernate.ddl-auto=create")
                .start()) {
            Parcels parcels = node.bean(Parcels.class);

            parcels.save(Parcel.shipped(1));
            node.transaction().executeWithoutResult(status -> {
                parcels.save(Parcel.shipped(2));
                status.setRollbackOnly();
            });

            assertThat(parcels.count()).isOne();
            assertThat(node.awaitLetter("parcels").orderingKey()).isEqualTo("1");
        }
    }

    @Test
    void ofNestedContextsOnlyTheNearestWithTxQueuePublishes() {
        Application application = Application.on(TestDatabase.h2());
        Shipped event = new Shipped(1);
        try (Node parent = application.start();
                AnnotationConfigApplicationContext plain = new AnnotationConfigApplicationContext()) {
            plain.setParent(parent.context());
            plain.refresh();

            plain.publishEvent(event);
            assertThat(parent.stats("parcels").dead()).isOne();
            application.runner().withParent(plain).run(child -> child.publishEvent(event));
            assertThat(parent.stats("parcels").dead()).isEqualTo(2);
            parent.context().publishEvent(event);
            assertThat(parent.stats("parcels").dead()).isEqualTo(3);
        }
    }

    @EnableJpaRepositories(
            considerNestedRepositories = true,
            includeFilters = @ComponentScan.Filter(type = FilterType.ASSIGNABLE_TYPE, classes = Parcels.class))
    static class Repositories {}

    interface Parcels extends CrudRepository<Parcel, Long> {}

    @Entity(name = "parcel")
    static class Parcel extends AbstractAggregateRoot<Parcel> {

        @Id
        long id;

        static Parcel shipped(long id) {
            Parcel parcel = new Parcel();
            parcel.id = id;
            return parcel.andEvent(new Shipped(id));
        }
    }
}
