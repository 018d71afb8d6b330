// Locking that is not block-structured works where it balances, and leaving a monitor that is not held throws.
// @stress_gc 19
public class UnbalancedMonitors extends Check {
    public static void main(String[] args) throws Throwable {
        Assembler classes = new Assembler("""
            class public Locks version 49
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
            method public static synchronized givesUp ()V
              ldc string Locks; invokestatic java/lang/Class forName (Ljava/lang/String;)Ljava/lang/Class;
              monitorexit; return
            """);
        Object lock = new Object();
        see("crossed", classes.call("Locks.crossed", lock, new Object()), "counted", classes.call("Locks.counted", lock, 40));
        failsByType("Locks.exitOnly", () -> classes.call("Locks.exitOnly", lock));
        see("held", Thread.holdsLock(lock));
        failsByType("Locks.givesUp", () -> classes.call("Locks.givesUp"));
    }
}

/* Expected output:
crossed false counted 40
Locks.exitOnly java.lang.IllegalMonitorStateException
held false
Locks.givesUp java.lang.IllegalMonitorStateException
*/
