package dev.rookery.benchmarks.ycsb;

import dev.rookery.benchmarks.process.ParentConnection;
import java.util.Properties;
import java.util.concurrent.atomic.LongAdder;
import site.ycsb.DB;
import site.ycsb.WorkloadException;
import site.ycsb.workloads.CoreWorkload;

/**
 * YCSB's core workload, which also tells the parent how far it is, and stops when told. With a fixed length instead, a
 * slow machine would finish the operations before the fault had come and gone.
 */
public final class SteeredWorkload extends CoreWorkload {
    static final String COUNT = "count";
    static final String STOP = "stop";

    private final LongAdder operations = new LongAdder();

    @Override
    public void init(Properties properties) throws WorkloadException {
        ParentConnection.serve(question -> {
            if (question.equals(STOP)) {
                requestStop();
            }
            return operations.toString();
        });
        super.init(properties);
    }

    @Override
    public boolean doTransaction(DB db, Object threadState) {
        boolean more = super.doTransaction(db, threadState);
        operations.increment();
        return more;
    }
}
