package dev.rookery.internal.bftsmart;

import dev.rookery.internal.consensus.Engine;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.EngineProvider;
import dev.rookery.internal.consensus.EngineSettings;
import java.io.IOException;

/** The engine {@code bft-smart}. */
public final class BftSmartProvider implements EngineProvider {
    @Override
    public String name() {
        return "bft-smart";
    }

    @Override
    public String guarantees() {
        return "Data is kept in memory only, and lasts while a majority of the replicas stays up; a replica that returns"
                + " gets the data from its peers. Without TLS, keep the links between replicas on a private network.";
    }

    @Override
    public Engine start(EngineSettings settings, EngineListener host) throws IOException {
        return BftSmartEngine.start(settings, host);
    }
}
