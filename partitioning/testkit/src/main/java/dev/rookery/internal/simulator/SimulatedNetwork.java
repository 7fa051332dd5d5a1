package dev.rookery.internal.simulator;

import static java.util.Objects.requireNonNull;

import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.transport.Link;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Simulates TCP connections. Each delivers bytes in order until it breaks, and then loses what is in flight. So
 * messages can be lost with a connection, duplicated when they are resent on the next, and reordered between
 * connections.
 */
final class SimulatedNetwork {
    private record Port(SimulatedProcess process, Function<Link, Link.Listener> acceptor) {}

    private final EventQueue events;
    private final Scenario scenario;
    private final Map<Node, Port> ports = new HashMap<>();
    private final Set<Wire> open = new LinkedHashSet<>();

    private int mostCommandsInAFrame;
    /** Null unless the run counts its traffic. */
    Traffic.@Nullable Meter meter;

    SimulatedNetwork(EventQueue events, Scenario scenario) {
        this.events = events;
        this.scenario = scenario;
    }

    void listen(Node node, SimulatedProcess process, Function<Link, Link.Listener> acceptor) {
        ports.put(node, new Port(process, acceptor));
    }

    Link connect(SimulatedProcess from, Node node, Link.Listener listener) {
        Port port = requireNonNull(ports.get(node));
        Wire near = new Wire(from);
        Wire far = new Wire(port.process());
        near.peer = far;
        far.peer = near;
        near.listener = listener;
        if (port.process().acceptsConnections()) {
            near.transmit(() -> far.listener = port.acceptor().apply(far));
        } else {
            open.remove(far);
            near.sever(true);
        }
        return near;
    }

    int mostCommandsInAFrame() {
        return mostCommandsInAFrame;
    }

    List<Wire> wires() {
        return List.copyOf(open);
    }

    /** Breaks the matching connections. Either end may notice late, or only through a timeout. */
    void sever(Predicate<Wire> which) {
        for (Wire wire : wires()) {
            if (which.test(wire)) {
                wire.sever(!events.oneIn(4));
                wire.peer.sever(!events.oneIn(4));
            }
        }
    }

    /** One end of a connection. */
    final class Wire implements Link {
        final SimulatedProcess process;
        Wire peer = this;

        private final Queue<Runnable> arrived = new ArrayDeque<>();
        private Link.@Nullable Listener listener;
        private int maxFrameBytes = SizeLimits.HANDSHAKE_FRAME_BYTES;
        private long lastArrivalMicros;
        private long untakenBytes;
        private boolean paused;
        private boolean severed;
        private boolean closed;

        private Wire(SimulatedProcess process) {
            this.process = process;
            open.add(this);
        }

        @Override
        public void send(Frame frame) {
            if (frame instanceof Frame.Submit submit) {
                mostCommandsInAFrame =
                        Math.max(mostCommandsInAFrame, submit.requests().count());
            }
            Encoder out = new Encoder();
            frame.write(out);
            if (meter != null && frame instanceof Frame.PartitionMessages messages) {
                meter.sent(messages, out.size());
            }
            untakenBytes += out.size();
            transmit(() -> {
                untakenBytes -= out.size();
                peer.receive(out.done());
            });
        }

        @Override
        public void allowFrames(int maxBytes) {
            maxFrameBytes = maxBytes;
        }

        @Override
        public void pause(boolean pause) {
            paused = pause;
            process.execute(this::drain);
        }

        @Override
        public long excessBytes() {
            return Math.max(0, untakenBytes - scenario.pace().bufferBytes());
        }

        @Override
        public void close() {
            transmit(() -> peer.end("it closed the connection"));
            closed = true;
            open.remove(this);
        }

        /** Delays what this end sends from now on. */
        void stall(long micros) {
            lastArrivalMicros = Math.max(lastArrivalMicros, events.nowMicros() + micros);
        }

        private void sever(boolean noticed) {
            severed = true;
            open.remove(this);
            if (noticed) {
                process.after(events.aboutMicros(2 * scenario.pace().networkMicros()), () -> end("it was reset"));
            }
        }

        private void transmit(Runnable arrival) {
            if (closed || severed) {
                return;
            }
            stall(events.aboutMicros(scenario.pace().networkMicros()));
            peer.process.after(lastArrivalMicros - events.nowMicros(), () -> {
                peer.arrived.add(arrival);
                peer.drain();
            });
        }

        private void drain() {
            while (!paused && !closed && !severed && !arrived.isEmpty()) {
                arrived.remove().run();
            }
        }

        private void receive(ByteSlice frame) {
            if (frame.length() > maxFrameBytes) {
                throw new Violation("A frame of " + frame + " is over its link's limit of " + maxFrameBytes + ".");
            }
            requireNonNull(listener).received(Frame.read(frame));
        }

        private void end(String cause) {
            if (!closed && listener != null) {
                closed = true;
                open.remove(this);
                listener.broken(cause);
            }
        }
    }
}
