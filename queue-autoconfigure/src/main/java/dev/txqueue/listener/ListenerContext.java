package dev.txqueue.listener;

import dev.txqueue.payload.Codecs;
import dev.txqueue.policy.QueuePolicies;
import dev.txqueue.store.Store;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import tools.jackson.databind.json.JsonMapper;

/**
 * What listeners are built from.
 *
 * @param dataSource the application's data source for the queue's database
 */
public record ListenerContext(
        ConfigurableListableBeanFactory beans,
        Store store,
        Codecs codecs,
        JsonMapper mapper,
        QueuePolicies policies,
        DataSource dataSource) {}
