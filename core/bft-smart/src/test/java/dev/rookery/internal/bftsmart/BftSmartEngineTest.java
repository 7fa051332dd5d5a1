package dev.rookery.internal.bftsmart;

import dev.rookery.internal.engine.EngineSuite;

final class BftSmartEngineTest extends EngineSuite {
    @Override
    protected String providerName() {
        return "bft-smart";
    }

    @Override
    protected int retainedBytes() {
        return 32 << 20;
    }
}
