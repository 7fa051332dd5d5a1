package dev.rookery.internal.volery.tree;

import dev.rookery.PRObject;
import dev.rookery.WireName;

/** An entry in a list of children or of ephemerals. Its name says all. */
@WireName("Mark")
public final class IndexEntry extends PRObject {}
