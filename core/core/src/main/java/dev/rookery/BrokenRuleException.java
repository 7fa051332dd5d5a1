package dev.rookery;

/**
 * The handler broke one of the library's rules: it accessed a key outside its footprint, used an undeclared class,
 * exceeded a limit, or returned a result that cannot be encoded. Its writes were undone.
 */
public final class BrokenRuleException extends CommandFailedException {
    public BrokenRuleException(String reason) {
        super(reason);
    }
}
