import java.util.List;

/** Prints the method and the message of each NullPointerException. */
public class NullPointers {
    NullPointers next;
    NullPointers[] all;
    long wide;
    int größe;
    static NullPointers none;
    static int[] indices = {0};

    static NullPointers nothing(String a, StringBuilder b, Object[][] c, List<?> d, long e, Integer f) { return null; }
    static int zero() { return 0; }
    static NullPointers cycle() { var n = new NullPointers(); n.next = n; n.all = new NullPointers[1]; return n; }

    void field() { next.größe++; }
    void assignWide() { next.wide = 1; }
    static void staticField() { none.größe = 1; }
    static void parameter(long skipped, String text) { text.length(); }
    void instanceParameter(int[] array) { array[0] = 1; }
    static void overwritten(String text) { text = null; text.length(); }
    static void overwrittenOnFirstPath(String text, int i) { if (i > 0) text = "a"; else i++; text.length(); }
    static void overwrittenOnLastPath(String text, int i) { if (i == 0) i++; else text = "a"; text.length(); }
    static void overwrittenLater(String text) { for (int i = 0; i < 2; i++) { text.length(); text = ""; } }
    static void overwrittenBeforeHandler(String text) { text = null; try { none.field(); } catch (Exception e) { text.length(); } }
    static void incremented(Object[] array, int i) { i++; array[i].hashCode(); }
    static void result() { nothing("", null, null, null, 0, 0).field(); }
    static void resultField() { cycle().all[0].field(); }
    static void indexByCall() { cycle().all[zero()].field(); }
    static void indexByArray() { cycle().all[indices[indices[indices[indices[indices[indices[0]]]]]]].field(); }
    static void indexByPath() { var n = cycle(); n.all[n.next.next.next.next.next.größe].field(); }
    static void indexBySum(int i) { cycle().all[i + i].field(); }
    static void longPath() { var n = cycle(); n.next.next.next.next.next.all[0].field(); }
    static void manyDimensions() { var a = new int[1][1][1][1][1][1][]; a[0][0][0][0][0][0][0] = 1; }
    static void bigIndex() { var a = new String[999]; a[300].length(); }
    static void fresh() { (new long[1][])[0][0] = 1; }
    static void freshField() { new NullPointers().next.field(); }
    static void either(String a, String b) { (zero() == 0 ? a : b).length(); }
    static void cast(Object o) { ((List<?>) o).size(); }
    static void constant() { ((String) null).length(); }
    static void flags(boolean[] flags) { if (flags[0]) zero(); }
    static void length(double[] array) { zero(); int n = array.length; }
    static void thrown() { RuntimeException e = null; throw e; }
    static void locked(Object o) { synchronized (o) { zero(); } }
    static void unboxed(Integer i) { int n = i; }
    static void arrayCall(String[] array) { array.clone(); }
    static void builder(StringBuilder b) { b.append(b); }
    static void explicit() { throw new NullPointerException(); }

    public static void main(String[] arguments) throws Exception {
        var out = new java.io.PrintStream(System.out, true, "UTF-8");
        for (var method : NullPointers.class.getDeclaredMethods()) {
            if (method.getReturnType() != void.class || method.getName().equals("main")) continue;
            Object[] values = java.util.Arrays.stream(method.getParameterTypes())
                .map(type -> type == Object[].class ? new Object[2] : type.isPrimitive() ? (Object) 0 : null).toArray();
            try {
                method.invoke(new NullPointers(), values);
            } catch (java.lang.reflect.InvocationTargetException e) {
                out.println(method.getName() + " " + e.getCause().getMessage());
            }
        }
    }
}
