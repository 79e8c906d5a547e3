package dev.txqueue.internal.listener;

import dev.txqueue.internal.transaction.GuardedTransaction;
import dev.txqueue.internal.transaction.TransactionWatch;
import java.util.Collection;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.annotation.TransactionManagementConfigurer;
import org.springframework.transaction.interceptor.NoRollbackRuleAttribute;
import org.springframework.transaction.interceptor.RuleBasedTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.StringUtils;

/** Makes the transaction of a {@code @Transactional} listener, with the method's own settings and manager. */
final class ListenerTransaction {

    private ListenerTransaction() {}

    /** Null for a listener that is not transactional. It refuses what would split the writes from the ack. */
    static @Nullable TransactionOperations of(
            ListenerMethod listener, ConfigurableListableBeanFactory beans, DataSource dataSource) {
        AnnotationTransactionAttributeSource source = new AnnotationTransactionAttributeSource(false);
        source.setEmbeddedValueResolver(new EmbeddedValueResolver(beans));
        TransactionAttribute attribute = source.getTransactionAttribute(listener.method(), listener.beanType());
        if (attribute == null) {
            return null;
        }
        check(listener, attribute);
        TransactionTemplate template =
                new TransactionTemplate(manager(listener, attribute, beans, dataSource), attribute);
        template.setName(listener.toString());
        return new GuardedTransaction(template, dataSource);
    }

    private static void check(ListenerMethod listener, TransactionAttribute attribute) {
        if (attribute.getPropagationBehavior() != TransactionDefinition.PROPAGATION_REQUIRED) {
            throw listener.refused(
                    "has a propagation other than REQUIRED, so its writes and its ack might not commit together",
                    "Remove the propagation from its @Transactional");
        }
        if (attribute.isReadOnly()) {
            throw listener.refused(
                    "has a readOnly transaction, in which it cannot be acknowledged",
                    "Give the method a @Transactional of its own without readOnly");
        }
        if (attribute instanceof RuleBasedTransactionAttribute rules
                && rules.getRollbackRules().stream().anyMatch(NoRollbackRuleAttribute.class::isInstance)) {
            throw listener.refused(
                    "has noRollbackFor, so its writes could commit and the message still be retried",
                    "Remove noRollbackFor, and catch that exception in the method");
        }
        if (Completion.isAsynchronous(listener)) {
            throw listener.refused(
                    "is @Transactional and asynchronous (@Async, suspend, a CompletionStage or a Mono), so its work would leave its transaction",
                    "Do the work on the calling thread, or remove @Transactional");
        }
    }

    private static PlatformTransactionManager manager(
            ListenerMethod listener,
            TransactionAttribute attribute,
            ConfigurableListableBeanFactory beans,
            DataSource dataSource) {
        TransactionManager manager;
        try {
            manager = managerOfProxy(listener, attribute, beans);
        } catch (BeansException e) {
            throw listener.refused(
                    "is @Transactional, but its transaction manager is unclear: " + e.getMessage(),
                    "Name the manager of the queue's database in @Transactional");
        }
        if (manager instanceof AbstractPlatformTransactionManager standard
                && standard.getTransactionSynchronization()
                        == AbstractPlatformTransactionManager.SYNCHRONIZATION_NEVER) {
            throw listener.refused(
                    "uses a transaction manager with SYNCHRONIZATION_NEVER, so its ack could not share its commit",
                    "Leave the manager's transaction synchronization on");
        }
        if (manager instanceof PlatformTransactionManager platform
                && TransactionWatch.dataSourceOf(manager)
                        .filter(dataSource::equals)
                        .isPresent()) {
            return platform;
        }
        throw listener.refused(
                "uses a transaction manager that does not cover the queue's database, so its ack could not share its commit",
                "Name the manager of the queue's database in @Transactional, or move the transaction to another bean's"
                        + " method and accept at-least-once delivery");
    }

    /** The manager that Spring's own interceptor will choose for the method. */
    private static TransactionManager managerOfProxy(
            ListenerMethod listener, TransactionAttribute attribute, ConfigurableListableBeanFactory beans) {
        String qualifier = attribute.getQualifier();
        if (StringUtils.hasText(qualifier)) {
            return BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, TransactionManager.class, qualifier);
        }
        String onType = BeanFactoryAnnotationUtils.getQualifierValue(listener.beanType());
        if (StringUtils.hasText(onType)) {
            Collection<TransactionManager> qualified = BeanFactoryAnnotationUtils.qualifiedBeansOfType(
                            beans, TransactionManager.class, onType)
                    .values();
            if (!qualified.isEmpty()) {
                return qualified.iterator().next();
            }
        }
        TransactionManagementConfigurer configurer =
                beans.getBeanProvider(TransactionManagementConfigurer.class).getIfUnique();
        return configurer != null
                ? configurer.annotationDrivenTransactionManager()
                : beans.getBean(TransactionManager.class);
    }
}
