// Serialisation rebuilds cycles, records and lambdas, and runs only the constructors that it should.
import java.io.*;
import java.util.*;
import java.util.function.IntSupplier;

public class Serialization extends Check {
    static class Plain { int constructed = 7; }

    static class Node extends Plain implements Serializable {
        static { see("Node is initialised"); }
        final long id;
        transient int cache = 1;
        Node next;
        Object payload;
        Node(long id) { this.id = id; constructed = 0; }
    }

    record Pair(String name, double[] values) implements Serializable {}

    @SuppressWarnings("unchecked")
    static <T> T copy(T value) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(value); }
        return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    public static void main(String[] args) throws Throwable {
        Node ring = new Node(1L << 50);
        ring.next = new Node(2);
        ring.next.next = ring;
        ring.payload = new TreeMap<>(Map.of("state", Thread.State.NEW));
        for (int i = 0; i < 200; i++) ring = copy(ring);
        see(ring.id, ring.cache, ring.constructed, ring.next.next == ring, ring.payload);
        see("default version", ObjectStreamClass.lookup(Node.class).getSerialVersionUID());
        Pair pair = copy(new Pair("pair", new double[] {-0.0, 1e300}));
        int captured = pair.name().length();
        see(pair.name(), pair.values(), copy((IntSupplier & Serializable) () -> captured * 2).getAsInt());
        fails("not serialisable", () -> copy(new Plain()));
    }
}

/* Expected output:
Node is initialised
1125899906842624 0 7 true {state=NEW}
default version -7443780716910953221
pair [-0.0, 1.0E300] 8
not serialisable java.io.NotSerializableException Serialization$Plain
*/
