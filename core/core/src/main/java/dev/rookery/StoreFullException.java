package dev.rookery;

/**
 * The command would have grown the state of a partition whose store is full, and has changed nothing. It can be sent
 * again once data has been deleted, or the replicas have more heap or disk.
 */
public final class StoreFullException extends CommandFailedException {
    public StoreFullException(String reason) {
        super(reason);
    }
}
