package dev.txqueue.internal.admin;

import dev.txqueue.CancelResult;
import dev.txqueue.DeadLetter;
import dev.txqueue.DeadLetterGroups;
import dev.txqueue.GroupBacklog;
import dev.txqueue.HeldKey;
import dev.txqueue.LimitedGroup;
import dev.txqueue.MessageDetails;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessagePage;
import dev.txqueue.MessageState;
import dev.txqueue.NodeSummary;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueSettings;
import dev.txqueue.QueueStats;
import dev.txqueue.QueueSummary;
import dev.txqueue.SchedulePage;
import dev.txqueue.ScheduleSummary;
import dev.txqueue.SendResult;
import dev.txqueue.Subscription;
import dev.txqueue.Throughput;
import dev.txqueue.WorkflowCall;
import dev.txqueue.WorkflowDetails;
import dev.txqueue.internal.store.admin.Heartbeats;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The {@link QueueAdmin} bean. It hands each call to the class that has that job. */
public final class DatabaseQueueAdmin implements QueueAdmin {

    /** For the sessions of its parts. Exact counts of millions of messages take a while. */
    public static final Duration DEADLINE = Duration.ofMinutes(1);

    private final Overview overview;
    private final Browser browser;
    private final WorkflowBrowser workflows;
    private final MessageActions messages;
    private final BulkActions bulk;
    private final Pauses pauses;
    private final ScheduleAdmin schedules;

    public DatabaseQueueAdmin(
            Overview overview,
            Browser browser,
            WorkflowBrowser workflows,
            MessageActions messages,
            BulkActions bulk,
            Pauses pauses,
            ScheduleAdmin schedules) {
        this.overview = overview;
        this.browser = browser;
        this.workflows = workflows;
        this.messages = messages;
        this.bulk = bulk;
        this.pauses = pauses;
        this.schedules = schedules;
    }

    @Override
    public List<QueueSummary> queues() {
        return overview.queues();
    }

    @Override
    public List<QueueSettings> settings(String queue) {
        return overview.settings(queue);
    }

    @Override
    public QueueStats stats(String queue) {
        return overview.stats(queue);
    }

    @Override
    public List<DeadLetter> deadLetters(String queue, int limit) {
        return browser.deadLetters(queue, limit);
    }

    @Override
    public DeadLetterGroups deadLetterGroups(String queue) {
        return browser.groups(queue);
    }

    @Override
    public List<HeldKey> heldKeys(String queue, int limit) {
        return browser.heldKeys(queue, limit);
    }

    @Override
    public MessagePage browse(MessageFilter filter, @Nullable String cursor, int limit) {
        return browser.page(filter, cursor, limit);
    }

    @Override
    public Optional<MessageDetails> find(long id) {
        return browser.find(id);
    }

    @Override
    public Optional<MessageDetails> find(String queue, String dedupKey) {
        return browser.find(queue, dedupKey);
    }

    @Override
    public Optional<SendResult> replay(long id) {
        return overview.changingDepths(() -> messages.replay(id));
    }

    @Override
    public long replayMatching(MessageFilter filter) {
        return overview.changingDepths(() -> bulk.replay(filter));
    }

    @Override
    public long move(MessageFilter filter, String queue) {
        return move(filter, queue, 0);
    }

    @Override
    public long move(MessageFilter filter, String queue, long keysUpTo) {
        return overview.changingDepths(() -> bulk.move(filter, queue, keysUpTo));
    }

    @Override
    public Optional<WorkflowDetails> workflow(long id) {
        return workflows.find(id);
    }

    @Override
    public List<WorkflowCall> workflowCalls(long id, long after, int limit) {
        return workflows.calls(id, after, limit);
    }

    @Override
    public boolean signal(long id, String name, Object payload) {
        return workflows.signal(id, name, payload);
    }

    @Override
    public boolean redrive(long id) {
        return overview.changingDepths(() -> messages.redrive(id));
    }

    @Override
    public long redriveAll(String queue) {
        return redriveMatching(Browser.lettersOf(queue));
    }

    @Override
    public long redriveMatching(MessageFilter filter) {
        return overview.changingDepths(() -> bulk.redrive(filter));
    }

    @Override
    public boolean discard(long id) {
        return overview.changingDepths(() -> messages.discard(id));
    }

    @Override
    public long discardAll(String queue) {
        return purgeMatching(Browser.lettersOf(queue));
    }

    @Override
    public boolean runNow(long id) {
        return overview.changingDepths(() -> messages.runNow(id));
    }

    @Override
    public long purge(String queue) {
        return purgeMatching(MessageFilter.inQueue(queue)
                .withState(MessageState.READY, MessageState.SCHEDULED, MessageState.BLOCKED));
    }

    @Override
    public long purgeMatching(MessageFilter filter) {
        return overview.changingDepths(() -> bulk.purge(filter));
    }

    @Override
    public CancelResult cancel(long id) {
        return overview.changingDepths(() -> messages.cancel(id));
    }

    @Override
    public void pause(String queue) {
        pauses.ofQueue(queue, Pauses.UNTIL_RESUMED);
    }

    @Override
    public void pause(String queue, Duration duration) {
        pauses.ofQueue(queue, Pauses.lasting(duration));
    }

    @Override
    public void resume(String queue) {
        pauses.ofQueue(queue, Pauses.OVER);
    }

    @Override
    public void pauseGroup(String queue, String group) {
        pauseGroupUntil(queue, group, Pauses.UNTIL_RESUMED);
    }

    @Override
    public void pauseGroup(String queue, String group, Duration duration) {
        pauseGroupUntil(queue, group, Pauses.lasting(duration));
    }

    @Override
    public void resumeGroup(String queue, String group) {
        pauseGroupUntil(queue, group, Pauses.OVER);
    }

    @Override
    public List<LimitedGroup> limitedGroups(String queue, @Nullable String after, int limit) {
        return pauses.limitedGroups(queue, after, limit);
    }

    @Override
    public List<GroupBacklog> groupBacklogs(String queue, int limit) {
        return browser.groupBacklogs(queue, limit);
    }

    @Override
    public List<Subscription> subscriptions() {
        return overview.subscriptions();
    }

    @Override
    public boolean unsubscribe(String topic, String queue) {
        return overview.unsubscribe(topic, queue);
    }

    @Override
    public List<ScheduleSummary> schedules() {
        return schedules.all();
    }

    @Override
    public SchedulePage schedules(
            @Nullable String queue, @Nullable String namePrefix, @Nullable String cursor, int limit) {
        return schedules.page(queue, namePrefix, cursor, limit);
    }

    @Override
    public Optional<SendResult> runSchedule(String queue, String name) {
        return overview.changingDepths(() -> schedules.run(queue, name));
    }

    @Override
    public boolean pauseSchedule(String queue, String name) {
        return schedules.setPaused(queue, name, true);
    }

    @Override
    public boolean resumeSchedule(String queue, String name) {
        return schedules.setPaused(queue, name, false);
    }

    @Override
    public boolean removeSchedule(String queue, String name) {
        return schedules.remove(queue, name);
    }

    @Override
    public List<NodeSummary> nodes() {
        return overview.nodes();
    }

    @Override
    public List<Throughput> throughput(Duration window) {
        return overview.throughput(Heartbeats.ALL_QUEUES, window);
    }

    @Override
    public List<Throughput> throughput(String queue, Duration window) {
        return overview.throughput(Checks.queue(queue), window);
    }

    private void pauseGroupUntil(String queue, String group, LongUnaryOperator end) {
        overview.changingDepths(() -> {
            pauses.ofGroup(queue, group, end);
            return true;
        });
    }
}
