package dev.rookery.internal.schema;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.codec.ValueFit;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.schema.Declaration.Group;
import dev.rookery.internal.store.Timer;
import dev.rookery.internal.table.RowNames;
import dev.rookery.internal.util.MessageText;
import org.jspecify.annotations.Nullable;

/** Says whether an object, a row or a timer of one schema fits another. Thread-safe. */
final class ObjectFit {
    private final ServiceSchema writer;
    private final ServiceSchema target;
    private final ValueFit values;
    private final boolean isPeer;

    ObjectFit(ServiceSchema writer, ServiceSchema target, ValueFit.Reader reader) {
        this.writer = writer;
        this.target = target;
        values = new ValueFit(writer.types(), target.types(), reader);
        isPeer = reader == ValueFit.Reader.PEER;
    }

    /** Null if it fits. For a reader other than a peer, the caller checks a row's name, since it has the code. */
    @Nullable
    String whyUnfit(String name, ByteSlice object) {
        Timer timer = Timer.decode(name, object);
        if (timer != null) {
            Envelope command = timer.command();
            Declaration written = writer.find(Group.COMMANDS, command.type());
            Declaration read = target.find(Group.COMMANDS, command.type());
            return written == null || read == null || written.kind() != read.kind()
                    ? "it holds the command " + MessageText.quote(command.type()) + "."
                    : values.whyUnfit(command.payload(), written.type(), read.type());
        }
        Decoder in = new Decoder(object);
        String className = in.text();
        Declaration written = writer.find(Group.OBJECTS, className);
        if (written == null && className.startsWith(SystemCommand.PREFIX)) {
            return null;
        }
        String table = RowNames.tableOf(name);
        Declaration read = table == null && !isPeer ? target.find(Group.MIGRATED, className) : null;
        read = read == null ? target.find(Group.OBJECTS, className) : read;
        if (written == null || read == null || (table == null && read.kind() == Declaration.Kind.ROW)) {
            return "it has the class " + MessageText.quote(className) + ".";
        } else if (table != null && !fitsTable(table, className)) {
            return "it is a row of the table " + MessageText.quote(table) + ".";
        }
        return values.whyUnfit(in.rest(), written.type(), read.type());
    }

    private boolean fitsTable(String table, String className) {
        TableSchema written = writer.tables().get(table);
        TableSchema read = target.tables().get(table);
        return written != null
                && read != null
                && read.rows().contains(className)
                && (!isPeer || read.readsNamesOf(written));
    }
}
