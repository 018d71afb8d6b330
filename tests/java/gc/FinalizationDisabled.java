// With finalization off, an object that has a finalize method is collected like any other.
// @jdk 21..
// @options --finalization=disabled
import java.lang.ref.PhantomReference;

public class FinalizationDisabled extends Check {
    @Override
    @SuppressWarnings("removal")
    protected void finalize() {
        see("finalized");
    }

    public static void main(String[] args) {
        PhantomReference<Object> reference = new PhantomReference<>(new FinalizationDisabled(), null);
        System.gc();
        see("collected", reference.refersTo(null));
    }
}

/* Expected output:
collected true
*/
