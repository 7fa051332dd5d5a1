package dev.rookery.internal.simulator;

import com.fasterxml.jackson.annotation.JsonAlias;
import dev.rookery.PRObject;
import dev.rookery.WireName;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The objects of {@link AllFeaturesService}, in each form that its versions give them. */
@SuppressWarnings("SameNameButDifferent") // They are two versions of one enum.
final class VersionedObjects {
    /** What all forms have. The fields of a form follow from the value, and go into the next value. */
    abstract static class Cell extends PRObject {
        long value;
        /** The earlier values. The list grows, so that diffs are smaller than the object. */
        List<Long> past = new ArrayList<>();

        /** Makes some objects large compared with a simulated replica's byte budget. */
        byte[] ballast = {};

        String link = "k0";
        /** The token of the timer that is set, or 0. */
        long armed;

        int misfires;

        final long stir(long more) {
            past.add(value);
            value = 31 * value + more + 1 + ownFields();
            setOwnFields();
            return value;
        }

        /** A hash of the fields that only this form has. */
        abstract long ownFields();

        abstract void setOwnFields();

        @Override
        protected byte @Nullable [] getDiff(PRObject older) {
            Cell base = (Cell) older;
            if (base.past.size() > past.size() || !base.link.equals(link) || base.armed != armed) {
                return null;
            }
            ByteBuffer diff = ByteBuffer.allocate(Long.BYTES * (1 + past.size() - base.past.size()))
                    .putLong(value);
            past.subList(base.past.size(), past.size()).forEach(diff::putLong);
            return diff.array();
        }

        @Override
        protected void updateFromDiff(byte[] diff) {
            ByteBuffer in = ByteBuffer.wrap(diff);
            value = in.getLong();
            while (in.hasRemaining()) {
                past.add(in.getLong());
            }
            setOwnFields();
        }
    }

    /** A cell that stays decoded. It is the same in all versions. */
    static final class InPlaceCell extends Cell {
        @Override
        long ownFields() {
            return 0;
        }

        @Override
        void setOwnFields() {}

        @Override
        protected Runnable prepareUndo() {
            Cell before = new InPlaceCell();
            copy(this, before);
            return () -> copy(before, this);
        }

        private static void copy(Cell from, Cell to) {
            to.value = from.value;
            to.past = new ArrayList<>(from.past);
            to.ballast = from.ballast;
            to.link = from.link;
            to.armed = from.armed;
            to.misfires = from.misfires;
        }
    }

    @WireName("Cell")
    static class Original extends Cell {
        enum Shade {
            LIGHT,
            DARK
        }

        Shade shade = Shade.LIGHT;

        @Override
        long ownFields() {
            return shade.name().length();
        }

        @Override
        void setOwnFields() {
            shade = value % 2 == 0 ? Shade.LIGHT : Shade.DARK;
        }
    }

    @WireName("Cell")
    static final class WithField extends Original {
        long check;

        @Override
        long ownFields() {
            return super.ownFields() + check;
        }

        @Override
        void setOwnFields() {
            super.setOwnFields();
            check = value >>> 40;
        }
    }

    /** The forms whose enum has one more constant. */
    abstract static class Shaded extends Cell {
        enum Shade {
            LIGHT,
            DARK,
            MOTTLED
        }

        Shade shade = Shade.LIGHT;

        @Override
        long ownFields() {
            return shade.name().length();
        }

        @Override
        void setOwnFields() {
            shade = value % 5 == 0 ? Shade.MOTTLED : value % 2 == 0 ? Shade.LIGHT : Shade.DARK;
        }
    }

    @WireName("Cell")
    static final class WithConstant extends Shaded {
        long check;

        @Override
        long ownFields() {
            return super.ownFields() + check;
        }

        @Override
        void setOwnFields() {
            super.setOwnFields();
            check = value >>> 40;
        }
    }

    @WireName("Cell")
    static final class Renamed extends Shaded {
        @JsonAlias("check")
        long topBits;

        @Override
        long ownFields() {
            return super.ownFields() + topBits;
        }

        @Override
        void setOwnFields() {
            super.setOwnFields();
            topBits = value >>> 40;
        }
    }

    /** Renames the field {@code shade} without saying so. */
    @WireName("Cell")
    static final class Undeclared extends Cell {
        Shaded.Shade tone = Shaded.Shade.LIGHT;

        @Override
        long ownFields() {
            return tone.name().length();
        }

        @Override
        void setOwnFields() {
            tone = Shaded.Shade.DARK;
        }
    }

    private VersionedObjects() {}
}
