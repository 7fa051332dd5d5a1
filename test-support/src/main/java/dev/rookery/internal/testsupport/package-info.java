/** What the tests and benchmarks of several modules share. It uses only the JDK, so that every module can depend on it. */
package dev.rookery.internal.testsupport;
