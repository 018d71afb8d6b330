// jsr and ret, from old class files: nested, left by a jump or an exception, and with locals that differ by caller.
import java.util.function.IntUnaryOperator;

public class Subroutines extends Check {
    public static void main(String[] args) throws Throwable {
        Assembler classes = new Assembler("""
            class public Twice implements java/util/function/IntUnaryOperator version 45
            method public applyAsInt (I)I
              jsr double; iinc 1 1; jsr double; iload 1; ireturn
              double: astore 2; iload 1; iconst_2; imul; istore 1; ret 2

            class public Nested implements java/util/function/IntUnaryOperator version 49
            method public applyAsInt (I)I
              jsr outer; jsr outer; iload 1; ireturn
              outer: astore 2; jsr inner; iinc 1 100; jsr inner; ret 2
              inner: astore 300; iinc 1 1; ret 300

            class public Finally implements java/util/function/IntUnaryOperator version 48
            method public applyAsInt (I)I
              catch start end handler
              start: bipush 60; iload 1; idiv; istore 2
              end: jsr cleanup; iload 2; ireturn
              handler: astore 2; jsr cleanup; aload 2; athrow
              cleanup: astore 3; iload 1; ifne done; iconst_m1; ireturn
              done: ret 3

            class public Polymorphic implements java/util/function/IntUnaryOperator version 49
            method public applyAsInt (I)I
              iload 1; newarray int; astore 2; jsr allocate; aload 2; arraylength; istore 1
              ldc int 305419896; istore 2; jsr allocate; iload 1; iload 2; iadd; ireturn
              allocate: astore 3; new java/lang/Object; invokespecial java/lang/Object <init> ()V; ret 3
            """);
        for (String name : new String[] {"Twice", "Nested", "Finally", "Polymorphic"}) {
            IntUnaryOperator operator = classes.create(name);
            repeat(() -> see(name, operator.applyAsInt(0), operator.applyAsInt(5)));
        }
    }
}

/* Expected output:
Twice 2 22
Nested 204 209
Finally -1 12
Polymorphic 305419896 305419901
*/
