package dev.rookery.internal.bftsmart;

import dev.rookery.internal.engine.QuietEngineSuite;

class QuietBftSmartEngineTest extends QuietEngineSuite {
    @Override
    protected String providerName() {
        return "bft-smart";
    }
}
