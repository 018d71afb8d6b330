// A class that changed since its user was compiled fails at the instruction, every time, in hot code too.
// @stress_gc 89
import java.util.function.IntUnaryOperator;

public class MissingMembers extends Check {
    static void user(String label, String code) throws Throwable {
        IntUnaryOperator user = new Assembler("""
            class public Target
            field public instance I
            field public static shared I
            method public virtual ()V; return
            method public static direct ()V; return
            method public static native unbound ()V
            class public interface Face
            method public abstract missing ()V
            class public Incomplete implements Face
            class public abstract Abstract
            class public User implements java/util/function/IntUnaryOperator
            method public applyAsInt (I)I
              iload 1; ifge done
            """ + code.replaceAll("make (\\w+)", "new $1; dup; invokespecial $1 <init> ()V") + "\ndone: iload 1; ireturn").create("User");
        warm(i -> user.applyAsInt(new int[] {i}[0]));
        fails(label, () -> user.applyAsInt(-1));
        failsByType("  again", () -> user.applyAsInt(-1));
    }

    public static void main(String[] args) throws Throwable {
        user("class", "new Absent; pop");
        user("array class", "iconst_0; anewarray Absent; pop");
        user("instanceof null", "aconst_null; instanceof Absent; pop");
        user("field", "getstatic Target absent I; pop");
        user("field type", "getstatic Target shared J; pop2");
        user("method", "iconst_0; invokestatic Target direct (I)V");
        user("before the null check", "aconst_null; invokevirtual Target absent ()V");
        user("static field", "getstatic Target instance I; pop");
        user("instance field", "make Target; getfield Target shared I; pop");
        user("static method", "invokestatic Target virtual ()V");
        user("instance method", "make Target; invokevirtual Target direct ()V");
        user("interface as class", "aconst_null; invokevirtual Face missing ()V");
        user("class as interface", "make Target; invokeinterface Target virtual ()V");
        user("not implemented", "make Target; invokeinterface Face missing ()V");
        user("abstract method", "make Incomplete; invokeinterface Face missing ()V");
        user("abstract class", "new Abstract; pop");
        user("native", "invokestatic Target unbound ()V");
    }
}

/* Expected output:
class java.lang.NoClassDefFoundError Absent
  again java.lang.NoClassDefFoundError
array class java.lang.NoClassDefFoundError Absent
  again java.lang.NoClassDefFoundError
instanceof null did not throw
  again did not throw
field java.lang.NoSuchFieldError absent
  again java.lang.NoSuchFieldError
field type java.lang.NoSuchFieldError shared
  again java.lang.NoSuchFieldError
method java.lang.NoSuchMethodError 'void Target.direct(int)'
  again java.lang.NoSuchMethodError
before the null check java.lang.NoSuchMethodError 'void Target.absent()'
  again java.lang.NoSuchMethodError
static field java.lang.IncompatibleClassChangeError Expected static field Target.instance
  again java.lang.IncompatibleClassChangeError
instance field java.lang.IncompatibleClassChangeError Expected non-static field Target.shared
  again java.lang.IncompatibleClassChangeError
static method java.lang.IncompatibleClassChangeError Expected static method 'void Target.virtual()'
  again java.lang.IncompatibleClassChangeError
instance method java.lang.IncompatibleClassChangeError Expecting non-static method 'void Target.direct()'
  again java.lang.IncompatibleClassChangeError
interface as class java.lang.IncompatibleClassChangeError Found interface Face, but class was expected
  again java.lang.IncompatibleClassChangeError
class as interface java.lang.IncompatibleClassChangeError Found class Target, but interface was expected
  again java.lang.IncompatibleClassChangeError
not implemented java.lang.IncompatibleClassChangeError Class Target does not implement the requested interface Face
  again java.lang.IncompatibleClassChangeError
abstract method java.lang.AbstractMethodError Receiver class Incomplete does not define or inherit an implementation of the resolved method 'abstract void missing()' of interface Face.
  again java.lang.AbstractMethodError
abstract class java.lang.InstantiationError Abstract
  again java.lang.InstantiationError
native java.lang.UnsatisfiedLinkError 'void Target.unbound()'
  again java.lang.UnsatisfiedLinkError
*/

/* Since JDK 21:
@@ 7 1
field java.lang.NoSuchFieldError Class Target does not have member field 'int absent'
@@ 9 1
field type java.lang.NoSuchFieldError Class Target does not have member field 'long shared'
*/
