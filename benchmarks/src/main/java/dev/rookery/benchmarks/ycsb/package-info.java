/**
 * The Yahoo! Cloud Serving Benchmark: a binding for its client, and a suite that runs that client against server
 * processes while a leader is killed. The binding uses Rookery's public API only.
 */
@NullMarked
package dev.rookery.benchmarks.ycsb;

import org.jspecify.annotations.NullMarked;
