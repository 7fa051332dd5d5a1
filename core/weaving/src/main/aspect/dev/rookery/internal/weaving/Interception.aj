package dev.rookery.internal.weaving;

import dev.rookery.LocalMethodCall;
import dev.rookery.PRObject;
import dev.rookery.ReadOnly;
import dev.rookery.StateMachine;
import dev.rookery.internal.execution.ReferenceHandle;
import dev.rookery.internal.execution.Woven;
import org.aspectj.lang.annotation.SuppressAjWarnings;

/**
 * Tells the library before a user's code touches a {@link PRObject}. Fields are watched as well as methods, since Java lets
 * one object reach into another, and so the methods that are left out here are safe too.
 */
public aspect Interception {
    declare @type: (PRObject+ || StateMachine+) && !dev.rookery.* && !dev.rookery.internal..* : @Woven;

    pointcut usersCode(): !within(dev.rookery.*) && !within(dev.rookery.internal..*);

    /** A private method serves whichever method calls it. Those of Object are taken to change nothing. */
    pointcut method(PRObject object):
        execution(!private !static * PRObject+.*(..))
            && !execution(* Object.*(..))
            && !execution(@LocalMethodCall * *(..))
            && this(object)
            && usersCode();

    pointcut assignment(PRObject object): set(!static !transient * PRObject+.*) && target(object) && usersCode();

    pointcut inLocalMethod(): withincode(@LocalMethodCall * *(..));

    @SuppressAjWarnings("adviceDidNotMatch")
    before(PRObject object): method(object) && execution(@ReadOnly * *(..)) {
        ReferenceHandle.beforeRead(object, thisJoinPointStaticPart.getSignature().getName());
    }

    @SuppressAjWarnings("adviceDidNotMatch")
    before(PRObject object): method(object) && !execution(@ReadOnly * *(..)) {
        ReferenceHandle.beforeCall(object, thisJoinPointStaticPart.getSignature().getName());
    }

    // A transient field is no part of the state, so setting one needs no right to write.
    @SuppressAjWarnings("adviceDidNotMatch")
    before(PRObject object):
            (get(!static * PRObject+.*) || set(!static transient * PRObject+.*)) && target(object) && usersCode() {
        ReferenceHandle.beforeRead(object, thisJoinPointStaticPart.getSignature().getName());
    }

    @SuppressAjWarnings("adviceDidNotMatch")
    before(PRObject object): assignment(object) && !inLocalMethod() {
        ReferenceHandle.beforeAssignment(object);
    }

    @SuppressAjWarnings("adviceDidNotMatch")
    before(PRObject object): assignment(object) && inLocalMethod() {
        ReferenceHandle.beforeOverwrite(object, thisJoinPointStaticPart.getSignature().getName());
    }
}
