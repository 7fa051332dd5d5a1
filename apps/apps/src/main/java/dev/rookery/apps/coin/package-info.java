/** A digital coin on the model of unspent transaction outputs (UTXO). */
@NullMarked
package dev.rookery.apps.coin;

import org.jspecify.annotations.NullMarked;
