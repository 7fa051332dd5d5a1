package dev.rookery.internal.bftsmart;

import dev.rookery.internal.bftsmart.byzantine.Elector;
import dev.rookery.internal.engine.Agreement;
import dev.rookery.internal.engine.Engine;
import dev.rookery.internal.engine.EngineHost;
import dev.rookery.internal.engine.EngineProvider;
import dev.rookery.internal.engine.EngineSettings;
import java.io.IOException;

/** The engine {@code bft-smart}. */
public final class BftSmartProvider implements EngineProvider.InMemory, EngineProvider.Byzantine {
    @Override
    public String name() {
        return "bft-smart";
    }

    @Override
    public String promise() {
        return "Data is kept in memory only, and lasts while a majority of the replicas stays up; a replica that returns"
                + " is refilled by its peers. Without TLS, keep the links between replicas on a private network.";
    }

    @Override
    public Engine start(EngineSettings settings, EngineHost host) throws IOException {
        return BftSmartEngine.start(settings, host);
    }

    @Override
    public Agreement agree(int self, int size, long incarnation, Agreement.Host host) {
        return new Elector(self, size, incarnation, host);
    }
}
