package dev.rookery.internal.weaving;

import dev.rookery.LocalMethodCall;
import dev.rookery.PRObject;
import dev.rookery.ReadOnly;
import dev.rookery.StateMachine;
import dev.rookery.internal.execution.ReferenceHandle;
import dev.rookery.internal.execution.Woven;
import org.aspectj.lang.annotation.SuppressAjWarnings;

/**
 * Notifies the library before a user's code touches a {@link PRObject}. Field accesses are intercepted as well as
 * method calls, since Java lets one object access another's fields. This also covers the methods that are not
 * intercepted here.
 */
public aspect Interception {
    declare @type: (PRObject+ || StateMachine+) && !dev.rookery.* && !dev.rookery.internal..* : @Woven;

    pointcut usersCode(): !within(dev.rookery.*) && !within(dev.rookery.internal..*);

    /**
     * Private methods are left out, since they run on behalf of their callers. The methods of Object are assumed to
     * change nothing.
     */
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

    // A transient field is not part of the state, so setting one needs no write access.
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
