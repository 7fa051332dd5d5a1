/** Orders multi-partition commands by Skeen's algorithm or Genepi's Scraper, with credit-based flow control. */
@NullMarked
package dev.rookery.internal.multipartition.multicast;

import org.jspecify.annotations.NullMarked;
