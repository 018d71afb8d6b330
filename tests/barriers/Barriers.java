/** Makes each method of `Subject` hot, so that `src/barriers.rs` can read its machine code. */
public class Barriers {
    public static void main(String[] arguments) {
        Subject subject = new Subject();
        for (int i = 0; i < 30_000; i++) {
            subject.plainAccess();
            subject.volatileLoad();
            subject.volatileStore(i);
            subject.volatileReference(subject);
            subject.locked(i);
            subject.allocate();
            subject.construct(i);
            Subject.fullFence();
        }
    }
}

final class Subject {
    int plain;
    volatile int flag;
    volatile Object reference;

    record Frozen(int value) {}

    void plainAccess() { plain++; }

    int volatileLoad() { return flag; }

    void volatileStore(int value) { flag = value; }

    void volatileReference(Object value) { reference = value; }

    synchronized void locked(int value) { plain = value; }

    Object allocate() { return new int[1]; }

    Object construct(int value) { return new Frozen(value); }

    static void fullFence() { java.lang.invoke.VarHandle.fullFence(); }
}
