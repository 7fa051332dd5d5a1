/**
 * The fault suite: seeded faults on real server processes, while a history is recorded. See
 * docs/contributing/faults.md.
 */
@NullMarked
package dev.rookery.faults;

import org.jspecify.annotations.NullMarked;
