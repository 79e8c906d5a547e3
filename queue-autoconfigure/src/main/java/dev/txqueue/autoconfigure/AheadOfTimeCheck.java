package dev.txqueue.autoconfigure;

import dev.txqueue.TxQueueSetupException;
import dev.txqueue.autoconfigure.settings.TxQueueProperties;
import dev.txqueue.autoconfigure.settings.WebProperties;
import dev.txqueue.internal.broker.rabbit.AmqpLimits;
import dev.txqueue.internal.inbox.OversizeGuard;
import org.springframework.aot.AotDetector;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.annotation.Lazy;

/** An ahead-of-time build fixes the beans, so a setting that chooses some would otherwise be ignored in silence. */
@Lazy(false)
final class AheadOfTimeCheck {

    AheadOfTimeCheck(TxQueueProperties properties, ListableBeanFactory beans) {
        if (!AotDetector.useGeneratedArtifacts()) {
            return;
        }
        WebProperties web = properties.web();
        require("txqueue.worker.enabled", properties.worker().enabled() == has(beans, WorkerConfiguration.class));
        require("txqueue.web", !(web.dashboard() || web.api()) || has(beans, WebConfiguration.class));
        require("txqueue.relay", properties.relay().isEmpty() || has(beans, AmqpLimits.class));
        require("txqueue.inbox", properties.inbox().isEmpty() || has(beans, OversizeGuard.class));
    }

    private static boolean has(ListableBeanFactory beans, Class<?> type) {
        return beans.getBeanNamesForType(type, true, false).length > 0;
    }

    private static void require(String setting, boolean asBuilt) {
        if (!asBuilt) {
            throw new TxQueueSetupException(
                    setting + " is not what it was when this application was built ahead of time.",
                    "Build it with that setting, or start it without spring.aot.enabled.");
        }
    }
}
