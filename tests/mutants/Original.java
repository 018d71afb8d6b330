// A sound class file, and the ways to damage it.
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import jdk.internal.org.objectweb.asm.ClassReader;

class Original {
    /** Where a method's Code attribute, and the bytecode in it, lie in the file. */
    record Body(String method, int start, int end, int bytecode, int length) {}

    /** The target is the method to run: the damaged one, if the damage is in a method. */
    record Mutant(byte[] bytes, String target, boolean isInMethod) {}

    /** Runs of opcodes, first and last, whose members have the same length and often the same types. */
    private static final int[] FAMILIES = {0, 15, 21, 25, 26, 45, 46, 53, 54, 58, 59, 78, 79, 86, 87, 95, 96, 131,
        133, 152, 153, 168, 172, 177, 178, 184, 190, 191, 192, 193, 194, 195, 198, 199};
    private static final int[] EDGES = {0, 1, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xfffe, 0xffff};

    final String name;
    final byte[] bytes;
    private final List<Body> bodies = new ArrayList<>();

    Original(byte[] bytes) {
        this.bytes = bytes;
        ClassReader reader = new ClassReader(bytes);
        name = reader.getClassName().replace('/', '.');
        int fields = reader.header + 8 + 2 * reader.getInterfaces().length;
        readMembers(reader, readMembers(reader, fields));
    }

    /** Returns the offset that follows them. */
    private int readMembers(ClassReader reader, int table) {
        char[] buffer = new char[reader.getMaxStringLength()];
        int at = table + 2;
        for (int members = reader.readUnsignedShort(table); members > 0; members--) {
            String member = reader.readUTF8(at + 2, buffer);
            int attributes = reader.readUnsignedShort(at + 6);
            for (at += 8; attributes > 0; attributes--) {
                int end = at + 6 + reader.readInt(at + 2);
                if (reader.readUTF8(at, buffer).equals("Code")) {
                    bodies.add(new Body(member, at + 6, end, at + 14, reader.readInt(at + 10)));
                }
                at = end;
            }
        }
        return at;
    }

    Mutant mutate(SplittableRandom random) {
        byte[] copy = bytes.clone();
        Body body = bodies.isEmpty() ? null : bodies.get(random.nextInt(bodies.size()));
        int region = body == null ? 0 : random.nextInt(4);
        int start = region == 0 ? 0 : region == 1 ? body.start : body.bytecode;
        int end = region == 0 ? copy.length : region == 1 ? body.end : body.bytecode + body.length;
        do {
            damage(copy, random.nextInt(start, end), random.nextInt(start, end), random);
        } while (random.nextInt(4) == 0);
        // Older versions are verified by inference.
        if (random.nextInt(8) == 0) copy[7] = (byte) random.nextInt(45, 53);
        if (random.nextInt(200) == 0) copy = java.util.Arrays.copyOf(copy, random.nextInt(copy.length + 8));
        return new Mutant(copy, body == null ? "" : body.method, region != 0);
    }

    private static void damage(byte[] bytes, int at, int other, SplittableRandom random) {
        switch (random.nextInt(8)) {
            case 0 -> bytes[at] = (byte) random.nextInt();
            case 1 -> bytes[at] ^= 1 << random.nextInt(8);
            case 2 -> bytes[at] += random.nextBoolean() ? 1 : -1;
            case 3 -> System.arraycopy(bytes, other, bytes, at, Math.min(random.nextInt(1, 5), bytes.length - Math.max(at, other)));
            case 4 -> ByteBuffer.wrap(bytes).putShort(Math.min(at, bytes.length - 2), (short) EDGES[random.nextInt(EDGES.length)]);
            default -> bytes[at] = (byte) relative(bytes[at] & 0xff, random);
        }
    }

    private static int relative(int opcode, SplittableRandom random) {
        for (int i = 0; i < FAMILIES.length; i += 2) {
            if (FAMILIES[i] <= opcode && opcode <= FAMILIES[i + 1]) return random.nextInt(FAMILIES[i], FAMILIES[i + 1] + 1);
        }
        return random.nextInt(202);
    }
}
