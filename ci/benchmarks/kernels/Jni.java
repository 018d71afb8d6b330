import java.io.File;

/** Calls into the C functions of jni.c, and back. */
final class Jni {
    static {
        File folder = new File(System.getProperty("java.class.path")).getAbsoluteFile().getParentFile();
        System.load(new File(folder, "libkernels.so").getPath());
    }

    static native int mix(int a, long b, double c);

    /** Sums the array in a critical section and passes the sum to `callback`. */
    static native int sumAndCallBack(int[] values);

    static int callback(int sum) {
        return sum / 2;
    }

    /** The bare cost of a native call. */
    static final class Call extends Kernel {
        Call() {
            super(Kind.PLAIN);
        }

        @Override long round() {
            long sum = 0;
            for (int i = 0; i < 10_000; i++) sum += mix(i, sum, 0.5);
            return sum;
        }
    }

    /** JNI's own functions: array access and a call of a Java method. */
    static final class Callback extends Kernel {
        final int[] values = randomInts(32, 1000);

        Callback() {
            super(Kind.PLAIN);
        }

        @Override long round() {
            long sum = 0;
            for (int i = 0; i < 1000; i++) sum += sumAndCallBack(values);
            return sum;
        }
    }
}
