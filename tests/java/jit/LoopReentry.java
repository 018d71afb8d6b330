// A loop that leaves its compiled code for each collection, and enters it again, uses no more stack as it goes on.
// @options -Xss256k -Xmn1m
// @stress_gc 100003
// @skip stress_deopt: that mode verifies the heap, which is too slow for 16,000 collections
public class LoopReentry extends Check {
    static Object kept;

    public static void main(String[] args) {
        long bytes = 0;
        for (int i = 0; i < 400_000; i++) {
            byte[] garbage = new byte[30_000];
            kept = garbage;
            bytes += garbage.length;
        }
        see(bytes);
    }
}

/* Expected output:
12000000000
*/
