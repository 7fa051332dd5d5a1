package dev.rookery.internal.bftsmart;

import dev.rookery.internal.consensus.EngineSuite;

class BftSmartEngineTest extends EngineSuite {
    @Override
    protected String providerName() {
        return "bft-smart";
    }

    @Override
    protected int retainedBytes() {
        return (int) EngineLimits.of(group.settings(0)).logBytes();
    }
}
