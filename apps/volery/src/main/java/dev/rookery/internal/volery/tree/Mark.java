package dev.rookery.internal.volery.tree;

import dev.rookery.PRObject;

/** An entry in a list of children or of ephemerals. Its name says all. */
public final class Mark extends PRObject {}
