package dev.rookery.internal.bftsmart;

import dev.rookery.internal.engine.EngineSuite;

class BftSmartEngineTest extends EngineSuite {
    @Override
    protected String providerName() {
        return "bft-smart";
    }

    @Override
    protected int retainedBytes() {
        return (int) Limits.of(group.settings(0)).logBytes();
    }
}
