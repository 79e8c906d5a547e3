package dev.txqueue.kit;

import dev.txqueue.databases.TestDatabase;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** With real commits. */
@DataJpaTest(showSql = false)
@Transactional(propagation = Propagation.NOT_SUPPORTED)
class WorkflowOnPostgresTest extends WorkflowContract {

    @DynamicPropertySource
    static void database(DynamicPropertyRegistry properties) {
        KitApplication.pointAt(TestDatabase.create(), properties);
    }
}
