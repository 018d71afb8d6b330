// Locking that is not block-structured works where it balances, and throws where it does not.
// @stress_gc 19
import java.util.function.Consumer;

public class UnbalancedMonitors extends Check {
    public static void main(String[] args) throws Throwable {
        Assembler classes = new Assembler("""
            class public Locks implements java/util/function/Consumer version 49
            method public static crossed (Ljava/lang/Object;Ljava/lang/Object;)Z
              aload 0; monitorenter; aload 1; monitorenter; aload 0; monitorexit
              aload 0; invokestatic java/lang/Thread holdsLock (Ljava/lang/Object;)Z; aload 1; monitorexit; ireturn
            method public static counted (Ljava/lang/Object;I)I
              iconst_0; istore 2
              enter: aload 0; monitorenter; iinc 2 1; iload 2; iload 1; if_icmplt enter
              exit: aload 0; monitorexit; iinc 2 -1; iload 2; ifgt exit
              iload 1; ireturn
            method public static exitOnly (Ljava/lang/Object;)V
              aload 0; monitorexit; return
            method public static enterOnly (Ljava/lang/Object;)V
              aload 0; monitorenter; return
            method public static throwsLocked (Ljava/lang/Object;)V
              aload 0; monitorenter; aconst_null; athrow
            method public static overwrites (Ljava/lang/Object;)V
              aload 0; monitorenter; ldc string other; astore 0; aload 0; monitorexit; return
            method public static synchronized keepsBoth (Ljava/lang/Object;)Ljava/lang/Object;
              aload 0; monitorenter; aload 0; areturn
            method public static synchronized givesUp ()V
              ldc string Locks
              invokestatic java/lang/Class forName (Ljava/lang/String;)Ljava/lang/Class;
              monitorexit; return
            method public accept (Ljava/lang/Object;)V
              aload 1; ifnull done; aload 1; monitorenter
              done: return
            """);
        Object lock = new Object();
        see("crossed", classes.call("Locks.crossed", lock, new Object()), "counted", classes.call("Locks.counted", lock, 40));
        for (String method : new String[] {"exitOnly", "enterOnly", "throwsLocked", "overwrites", "keepsBoth"}) {
            fails(method, () -> classes.call("Locks." + method, lock));
            see("held", Thread.holdsLock(lock), Thread.holdsLock(classes.loadClass("Locks")));
        }
        failsByType("givesUp", () -> classes.call("Locks.givesUp"));
        synchronized (lock) {
            fails("the caller's monitor", () -> classes.call("Locks.exitOnly", lock));
            fails("entered again", () -> classes.call("Locks.enterOnly", lock));
            see("held", Thread.holdsLock(lock));
        }
        Consumer<Object> keeper = classes.create("Locks"), caller = object -> keeper.accept(object);
        for (int i = 0; i < 2 * HOT; i++) caller.accept(null);
        fails("when hot", () -> caller.accept(lock));
        see("held", Thread.holdsLock(lock));
    }
}

/* Expected output:
crossed false counted 40
exitOnly java.lang.IllegalMonitorStateException null
held false false
enterOnly java.lang.IllegalMonitorStateException null
held false false
throwsLocked java.lang.IllegalMonitorStateException null
held false false
overwrites java.lang.IllegalMonitorStateException null
held false false
keepsBoth java.lang.IllegalMonitorStateException null
held false false
givesUp java.lang.IllegalMonitorStateException
the caller's monitor java.lang.IllegalMonitorStateException null
entered again java.lang.IllegalMonitorStateException null
held true
when hot java.lang.IllegalMonitorStateException null
held false
*/
