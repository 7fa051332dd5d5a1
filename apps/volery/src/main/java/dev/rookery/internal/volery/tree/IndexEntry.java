package dev.rookery.internal.volery.tree;

import dev.rookery.PRObject;
import dev.rookery.WireName;

/** An entry in a node's list of children or a session's list of ephemerals. The object's name is its only content. */
@WireName("Mark")
public final class IndexEntry extends PRObject {}
