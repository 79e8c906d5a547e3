package dev.txqueue.internal.listener;

import dev.txqueue.internal.Store;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.policy.QueuePolicies;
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
