package dev.rookery.internal.volery.tree;

import dev.rookery.Codec;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** What the latest {@link ReserveZxids} on a shard has left there for its {@link ReservedCalls}. */
@Encoded(Reservation.Format.class)
public final class Reservation extends PRObject {
    /** The object's name under a shard's key. */
    static final String NAME = "z";

    /** Names the series. A call that finds another token knows that its head has failed. */
    long token;

    /** No shard of the series has a higher clock, and none of its sessions has seen a higher zxid. */
    long zxid;

    /** A bit for each session of the series whose calls may run. */
    long admitted;

    static Reservation of(long token, long zxid, long admitted) {
        Reservation reservation = new Reservation();
        reservation.token = token;
        reservation.zxid = zxid;
        reservation.admitted = admitted;
        return reservation;
    }

    static final class Format implements Codec<Reservation> {
        private static final int VERSION = 1;

        @Override
        public void write(Reservation reservation, DataOutput out) throws IOException {
            out.writeByte(VERSION);
            out.writeLong(reservation.token);
            out.writeLong(reservation.zxid);
            out.writeLong(reservation.admitted);
        }

        @Override
        public Reservation read(DataInput in) throws IOException {
            CodecSupport.expectVersion(in, VERSION);
            return of(in.readLong(), in.readLong(), in.readLong());
        }
    }
}
