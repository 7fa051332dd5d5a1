/** A key-value store that checks a signature on every request. */
@NullMarked
package dev.rookery.apps.authkv;

import org.jspecify.annotations.NullMarked;
