// An element-wise loop runs on vectors first. One that carries a value from turn to turn through memory does not.
public class Vectorization extends Check {
    static void testScale(int[] array, int factor) {
        for (int i = 0; i < array.length; i++) array[i] *= factor;
    }

    static void testCarried(int[] array) {
        for (int i = 1; i < array.length; i++) array[i] = array[i - 1] + 1;
    }

    public static void main(String[] args) throws Throwable {
        warm(i -> { testScale(new int[20], i); testCarried(new int[20]); });
    }
}
