package dev.rookery.benchmarks.peers;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;

/** A map from keys to bytes, written as plainly as the README's service. */
@SuppressWarnings("ArrayRecordComponent") // Commands are never compared.
final class PutService extends StateMachine {
    static final class Value extends PRObject {
        byte[] bytes = NOTHING;
    }

    record Put(String key, byte[] value) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record Get(String key) implements Command<byte[]> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    private static final byte[] NOTHING = {};

    PutService() {
        this(() -> {});
    }

    /** @param work what each write does besides, to make it costly */
    PutService(Runnable work) {
        stores(Value.class);
        onVoid(Put.class, put -> {
            work.run();
            write(Value.class, put.key()).bytes = put.value();
        });
        on(Get.class, get -> {
            Value value = read(Value.class, get.key());
            return value == null ? NOTHING : value.bytes;
        });
    }
}
