// New classes take the addresses of unloaded ones, and nothing that was learnt about those applies to them.
// @stress_gc 997
import java.util.function.IntSupplier;

public class ReusedMetadata extends Check {
    static int call(Object object) {
        return object instanceof IntSupplier supplier ? supplier.getAsInt() : -1;
    }

    /** The classes of all rounds have one size, and differ in what they implement and inherit. */
    static int round(int round) throws Throwable {
        String supplier = "java/util/function/IntSupplier", other = "java/util/function/IntConsumer";
        Assembler classes = new Assembler("""
            class public interface Marker
            class public Subject implements %s
            method public getAsInt ()I
              sipush %d; ireturn
            """.formatted(round % 3 == 0 ? other : supplier, round));
        Class<?> marker = classes.loadClass("Marker");
        Object subject = classes.create("Subject");
        if (marker.isInstance("text") || marker.isInstance(subject)) throw new AssertionError();
        int sum = 0;
        for (int i = 0; i < (round % 8 == 1 ? HOT : 10); i++) sum += call(subject);
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        long sum = 0;
        for (int round = 0; round < 40; round++) {
            sum = mix(sum, round(round));
            System.gc();
        }
        see(sum);
    }
}

/* Expected output:
-7099341280850685354
*/
