package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.QuietEngineSuite;

class QuietRaftEngineTest extends QuietEngineSuite {
    @Override
    protected String providerName() {
        return "raft";
    }

    @Override
    protected boolean isShared(Thread thread) {
        return thread.getName().matches("timer[0-9]+");
    }
}
