/** Services with plain references between their objects. They use the public API only. */
@NullMarked
package dev.rookery.example;

import org.jspecify.annotations.NullMarked;
