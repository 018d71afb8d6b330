// A native library is unloaded with the loader that loaded it, and another loader may then load it afresh.
public class LibraryUnloading extends Check {
    static Object useLibrary() throws Throwable {
        return new Assembler("""
            class public LibraryUser
            method public static native count ()I
            method public static use ()I
              ldc string LibraryUnloading
              invokestatic java/lang/System loadLibrary (Ljava/lang/String;)V
              invokestatic LibraryUser count ()I; invokestatic LibraryUser count ()I; iadd; ireturn
            """).call("LibraryUser.use");
    }

    static boolean isMapped() throws Exception {
        return java.nio.file.Files.readString(java.nio.file.Path.of("/proc/self/maps")).contains("libLibraryUnloading");
    }

    public static void main(String[] args) throws Throwable {
        for (int round = 0; round < 2; round++) {
            see("counted", useLibrary());
            for (int i = 0; i < 200 && isMapped(); i++) {
                System.gc();
                Thread.sleep(i);
            }
            see("unloaded", System.clearProperty("unloaded"), "mapped", isMapped());
        }
    }
}

/* Expected output:
counted 3
unloaded yes mapped false
counted 3
unloaded yes mapped false
*/
