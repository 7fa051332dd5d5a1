/** A key-value store of strings, with atomic commands on many keys and sorted rows under each key. */
@NullMarked
package dev.rookery.apps.kv;

import org.jspecify.annotations.NullMarked;
