package dev.txqueue.observation;

import io.micrometer.common.docs.KeyName;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationConvention;
import io.micrometer.observation.docs.ObservationDocumentation;

/** The observations that TxQueue makes, and their keys, which follow OpenTelemetry's names for messaging. */
public enum QueueObservation implements ObservationDocumentation {
    /** One send, bulk send, publish or request, without the caller's commit. */
    SEND {
        @Override
        public Class<? extends ObservationConvention<? extends Observation.Context>> getDefaultConvention() {
            return SendObservationConvention.class;
        }

        @Override
        public KeyName[] getHighCardinalityKeyNames() {
            return new KeyName[] {Key.BATCH_SIZE};
        }
    },

    /** One call of a listener, with its interceptors and its transaction. */
    PROCESS {
        @Override
        public Class<? extends ObservationConvention<? extends Observation.Context>> getDefaultConvention() {
            return ProcessObservationConvention.class;
        }

        @Override
        public KeyName[] getHighCardinalityKeyNames() {
            return new KeyName[] {Key.BATCH_SIZE, Key.MESSAGE_ID, Key.ATTEMPT};
        }
    },

    /** One attempt of a workflow's step, without its commit. A step that has its record makes none. */
    STEP {
        @Override
        public String getName() {
            return "txqueue.step";
        }

        @Override
        public KeyName[] getHighCardinalityKeyNames() {
            return new KeyName[] {Key.STEP};
        }
    };

    @Override
    public KeyName[] getLowCardinalityKeyNames() {
        return new KeyName[] {Key.SYSTEM, Key.OPERATION, Key.DESTINATION};
    }

    /** The keys of the observations. */
    public enum Key implements KeyName {
        /** Always {@code txqueue}. */
        SYSTEM("messaging.system"),
        /** {@code send}, {@code process} or {@code step}. */
        OPERATION("messaging.operation.type"),
        /** The queue or topic, or {@code txqueue.other} after the first 1,000. */
        DESTINATION("messaging.destination.name"),
        /** The number of messages, if there is more than one. */
        BATCH_SIZE("messaging.batch.message_count"),
        /** The id of the message, or of a batch's first. */
        MESSAGE_ID("messaging.message.id"),
        /** The attempt of that message, from 1. */
        ATTEMPT("txqueue.attempt"),
        /** The name of a workflow's step. */
        STEP("txqueue.step");

        private final String key;

        Key(String key) {
            this.key = key;
        }

        @Override
        public String asString() {
            return key;
        }

        @Override
        public boolean isRequired() {
            return this != BATCH_SIZE;
        }
    }
}
