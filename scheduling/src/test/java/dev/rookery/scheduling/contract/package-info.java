/**
 * The tests that every scheduler must pass, published in this module's test jar. They use the public API only, with
 * JUnit, AssertJ and Awaitility.
 */
@NullMarked
package dev.rookery.scheduling.contract;

import org.jspecify.annotations.NullMarked;
