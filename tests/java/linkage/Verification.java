// Unsafe bytecode is refused at linking, before any of its class runs, in new and in old class files.
// @stress_gc 59
public class Verification extends Check {
    static void verify(String label, String method) {
        for (String version : new String[] {"61 frames none", "49"}) {
            Assembler classes = new Assembler("class public Subject version " + version + "\nfield x I\nmethod public " + method);
            failsByType(label + ", version " + version.substring(0, 2), () -> Class.forName("Subject", true, classes));
        }
    }

    public static void main(String[] args) throws Throwable {
        verify("valid", "static f (I)I; iload 0; ireturn");
        verify("int as reference", "static f (I)I; iload 0; arraylength; ireturn");
        verify("unset local", "static f ()I; iload 3; ireturn");
        verify("half a long", "static f (J)I; iload 1; ireturn");
        verify("split long", "static f ()V; lconst_0; pop; pop; return");
        verify("underflow", "static f ()V; pop; return");
        verify("wrong return", "static f ()J; iconst_0; ireturn");
        verify("falls off the end", "static f ()V; nop");
        verify("wrong receiver", "static f (Ljava/lang/String;)I; aload 0; getfield Subject x I; ireturn");
        verify("wrong array", "static f ([B)I; aload 0; iconst_0; iaload; ireturn");
        verify("not throwable", "f ()V; aload 0; athrow");
        verify("uninitialised", "static f ()I; new Subject; getfield Subject x I; ireturn");
        verify("no super call", "<init> ()V; return");
        verify("protected clone", "static f (Ljava/lang/String;)V; aload 0; invokevirtual java/lang/Object clone ()Ljava/lang/Object;\npop; return");
        verify("branch without a frame", "static f (I)V; iload 0; ifeq end; nop; end: return");
        verify("uneven merge", "static f (I)V; iload 0; ifeq end; iconst_0; end: return");
        verify("subroutine", "static f ()V; jsr sub; return; sub: astore 0; ret 0");
        verify("forged return address", "static f (I)V; ret 0");
        Assembler broken = new Assembler("class public Subject version 49\nmethod static f ()V; pop; return");
        attempt("loading does not verify", () -> broken.loadClass("Subject"));
        failsByType("first link", () -> broken.create("Subject"));
        failsByType("second link", () -> broken.create("Subject"));
    }
}

/* Expected output:
valid, version 61 did not throw
valid, version 49 did not throw
int as reference, version 61 java.lang.VerifyError
int as reference, version 49 java.lang.VerifyError
unset local, version 61 java.lang.VerifyError
unset local, version 49 java.lang.VerifyError
half a long, version 61 java.lang.VerifyError
half a long, version 49 java.lang.VerifyError
split long, version 61 java.lang.VerifyError
split long, version 49 java.lang.VerifyError
underflow, version 61 java.lang.VerifyError
underflow, version 49 java.lang.VerifyError
wrong return, version 61 java.lang.VerifyError
wrong return, version 49 java.lang.VerifyError
falls off the end, version 61 java.lang.VerifyError
falls off the end, version 49 java.lang.VerifyError
wrong receiver, version 61 java.lang.VerifyError
wrong receiver, version 49 java.lang.VerifyError
wrong array, version 61 java.lang.VerifyError
wrong array, version 49 java.lang.VerifyError
not throwable, version 61 java.lang.VerifyError
not throwable, version 49 java.lang.VerifyError
uninitialised, version 61 java.lang.VerifyError
uninitialised, version 49 java.lang.VerifyError
no super call, version 61 java.lang.VerifyError
no super call, version 49 java.lang.VerifyError
protected clone, version 61 java.lang.VerifyError
protected clone, version 49 java.lang.VerifyError
branch without a frame, version 61 java.lang.VerifyError
branch without a frame, version 49 did not throw
uneven merge, version 61 java.lang.VerifyError
uneven merge, version 49 java.lang.VerifyError
subroutine, version 61 java.lang.VerifyError
subroutine, version 49 did not throw
forged return address, version 61 java.lang.VerifyError
forged return address, version 49 java.lang.VerifyError
loading does not verify Subject
first link java.lang.VerifyError
second link java.lang.VerifyError
*/
