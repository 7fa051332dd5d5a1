package dev.rookery.internal.schema;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.CompatibilityResult;
import dev.rookery.internal.codec.ValueCompatibilityCheck;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.schema.Declaration.Group;
import dev.rookery.internal.store.Timer;
import dev.rookery.internal.table.RowNames;
import dev.rookery.internal.util.MessageText;
import java.util.function.UnaryOperator;

/** Says whether an object, a row or a timer of one schema fits another. Thread-safe. */
final class ObjectCompatibilityCheck {
    private final ServiceSchema writer;
    private final ServiceSchema target;
    private final ValueCompatibilityCheck.Reader reader;

    ObjectCompatibilityCheck(ServiceSchema writer, ServiceSchema target, ValueCompatibilityCheck.Reader reader) {
        this.writer = writer;
        this.target = target;
        this.reader = reader;
    }

    /** For a reader other than a peer, the caller checks a row's name, since it has the code. */
    CompatibilityResult fit(String name, ByteSlice object) {
        Timer timer = Timer.decode(name, object);
        if (timer != null) {
            Envelope command = timer.command();
            Declaration written = writer.find(Group.COMMANDS, command.type());
            Declaration read = target.find(Group.COMMANDS, command.type());
            if (written == null || read == null || written.kind() != read.kind()) {
                return CompatibilityResult.not("it holds the command " + MessageText.quote(command.type()) + ".");
            }
            return fit(
                    object,
                    command.payload(),
                    written,
                    read,
                    payload -> timer.withPayload(payload).encode());
        }
        Decoder in = new Decoder(object);
        String className = in.text();
        Declaration written = writer.find(Group.OBJECTS, className);
        if (written == null && className.startsWith(SystemCommand.PREFIX)) {
            return CompatibilityResult.as(object);
        }
        String table = RowNames.tableOf(name);
        Declaration read = table == null && reader != ValueCompatibilityCheck.Reader.PEER
                ? target.find(Group.MIGRATED, className)
                : null;
        read = read == null ? target.find(Group.OBJECTS, className) : read;
        if (written == null || read == null || (table == null && read.kind() == Declaration.Kind.ROW)) {
            return CompatibilityResult.not("it has the class " + MessageText.quote(className) + ".");
        } else if (table != null && !fitsTable(table, className)) {
            return CompatibilityResult.not("it is a row of the table " + MessageText.quote(table) + ".");
        }
        return fit(
                object,
                in.rest(),
                written,
                read,
                fields -> new Encoder().text(className).raw(fields).done());
    }

    /** @param withValue makes the object again, around a value that has changed */
    private CompatibilityResult fit(
            ByteSlice object,
            ByteSlice value,
            Declaration written,
            Declaration read,
            UnaryOperator<ByteSlice> withValue) {
        CompatibilityResult fit = new ValueCompatibilityCheck(writer.types(), target.types(), reader, value)
                .fit(written.type(), read.type());
        if (fit.whyNot() != null) {
            return fit;
        }
        return CompatibilityResult.as(fit.bytes().equals(value) ? object : withValue.apply(fit.bytes()));
    }

    private boolean fitsTable(String table, String className) {
        TableSchema written = writer.tables().get(table);
        TableSchema read = target.tables().get(table);
        return written != null
                && read != null
                && read.rows().contains(className)
                && (reader != ValueCompatibilityCheck.Reader.PEER || read.readsNamesOf(written));
    }
}
