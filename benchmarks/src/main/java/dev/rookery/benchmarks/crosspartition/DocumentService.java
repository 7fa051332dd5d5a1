package dev.rookery.benchmarks.crosspartition;

import static java.util.Objects.requireNonNull;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.benchmarks.cluster.Testbed;
import dev.rookery.scheduling.Footprint;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Large objects that change a little at a time, and are read in pairs. */
final class DocumentService extends StateMachine {
    static final int BYTES = 64 << 10;

    private static final int BLOCK_BYTES = 64;

    static final class Document extends PRObject {
        byte[] content = new byte[BYTES];
        boolean givesDiffs;

        /** Each block that differs, after its offset. */
        @Override
        protected byte @Nullable [] getDiff(PRObject older) {
            if (!givesDiffs) {
                return null;
            }
            byte[] before = ((Document) older).content;
            ByteBuffer diff = ByteBuffer.allocate(BYTES / BLOCK_BYTES * (Integer.BYTES + BLOCK_BYTES));
            for (int at = 0; at < BYTES; at += BLOCK_BYTES) {
                if (!Arrays.equals(content, at, at + BLOCK_BYTES, before, at, at + BLOCK_BYTES)) {
                    diff.putInt(at).put(content, at, BLOCK_BYTES);
                }
            }
            return Arrays.copyOf(diff.array(), diff.position());
        }

        @Override
        protected void updateFromDiff(byte[] diff) {
            for (ByteBuffer blocks = ByteBuffer.wrap(diff); blocks.hasRemaining(); ) {
                blocks.get(content, blocks.getInt(), BLOCK_BYTES);
            }
        }
    }

    /** Changes one byte, and creates the document if need be. */
    record Edit(String key, int offset) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record Checksum(String first, String second) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(first, second);
        }
    }

    DocumentService(boolean givesDiffs) {
        stores(Document.class);
        onVoid(Edit.class, edit -> {
            Document document = write(Document.class, edit.key());
            document.givesDiffs = givesDiffs;
            document.content[edit.offset()]++;
        });
        on(Checksum.class, this::checksum);
    }

    @Override
    public PartitioningOracle oracle() {
        return Testbed.ORACLE;
    }

    private long checksum(Checksum command) {
        CRC32 sum = new CRC32();
        sum.update(requireNonNull(read(Document.class, command.first())).content);
        sum.update(requireNonNull(read(Document.class, command.second())).content);
        return sum.getValue();
    }
}
