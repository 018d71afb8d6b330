// The stack instructions in all their forms, wide locals, and narrowing at stores and returns, as javac never writes them.
import java.util.function.IntUnaryOperator;

public class StackShuffles extends Check {
    /** Shuffles the digits x to x+3, then reads the whole stack back as one number. */
    static String shuffle(String name, String instruction, int depth) {
        return operator(name, "iload 1; dup; iconst_1; iadd; dup; iconst_1; iadd; dup; iconst_1; iadd; " + instruction
                + "; bipush 10; imul; iadd".repeat(depth - 1));
    }

    static String operator(String name, String code) {
        return "class public " + name + " implements java/util/function/IntUnaryOperator\nfield static b B\nfield z Z\n"
                + "method static narrow (I)B; iload 0; ireturn\nmethod static truth (I)Z; iload 0; ireturn\n"
                + "method public applyAsInt (I)I\n" + code + "; ireturn\n";
    }

    public static void main(String[] args) throws Throwable {
        String[] texts = {
            shuffle("Swap", "swap; nop", 4), shuffle("Pop2", "pop2", 2), shuffle("DupX1", "dup_x1", 5), shuffle("DupX2", "dup_x2", 5),
            shuffle("Dup2", "dup2", 6), shuffle("Dup2X1", "dup2_x1", 6), shuffle("Dup2X2", "dup2_x2", 6),
            operator("IntOverLong", "ldc long 50; iload 1; dup_x2; i2l; lsub; l2i; imul"),
            operator("LongOverInt", "bipush 50; iload 1; i2l; dup2_x1; l2i; isub; i2l; lmul; l2i"),
            operator("LongOverDouble", "ldc double 50; iload 1; i2l; dup2_x2; l2d; dsub; d2l; lmul; l2i"),
            operator("MixedSwap", "ldc string abc; iload 1; i2f; swap; invokevirtual java/lang/String length ()I; i2f; fsub; f2i"),
            operator("StaleLoad", "iload 1; iinc 1 7; iload 1; iconst_0; istore 1; isub"),
            operator("Wide", "iload 1; istore 300; iinc 300 -32768; lconst_1; lstore 298; iload 300; lload 298; l2i; iadd"),
            operator("ReusedSlots", "dconst_1; dstore 2; iload 1; istore 3; aload 0; astore 2; iload 3"),
            operator("ByteField", "iload 1; sipush 383; iadd; putstatic ByteField b B; getstatic ByteField b B"),
            operator("BooleanField", "aload 0; iload 1; putfield BooleanField z Z; aload 0; getfield BooleanField z Z"),
            operator("BooleanArray", "iconst_1; newarray boolean; dup; iconst_0; iload 1; bastore; iconst_0; baload"),
            operator("Returns", "iload 1; sipush 383; iadd; invokestatic Returns narrow (I)B; iload 1; invokestatic Returns truth (I)Z; iadd"),
            operator("Irreducible", "iconst_0; iload 1; iconst_1; iand; ifeq b; a: iconst_3; iadd; b: iconst_2; imul; dup; bipush 99; if_icmplt a"),
        };
        Assembler classes = new Assembler(String.join("", texts));
        for (String text : texts) {
            String name = text.split(" ")[2];
            IntUnaryOperator operator = classes.create(name);
            repeat(() -> see(name, operator.applyAsInt(1), operator.applyAsInt(2)));
        }
    }
}

/* Expected output:
Swap 3421 4532
Pop2 21 32
DupX1 43421 54532
DupX2 43241 54352
Dup2 434321 545432
Dup2X1 432431 543542
Dup2X2 432143 543254
IntOverLong 49 96
LongOverInt 49 96
LongOverDouble 49 96
MixedSwap -2 -1
StaleLoad -7 -7
Wide -32766 -32765
ReusedSlots 1 2
ByteField -128 -127
BooleanField 1 0
BooleanArray 1 0
Returns -127 -127
Irreducible 186 186
*/
