package dev.rookery.benchmarks;

/** One figure: what a subject reached in one case of a suite. */
public record Result(String suite, String caseName, String subject, double value, String unit) {}
