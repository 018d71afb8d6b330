import java.io.*;

/** Prints what HotSpot makes of each class in a file of length-prefixed class files. It runs none of their code. */
public class Judge extends ClassLoader {
    public static void main(String[] arguments) throws IOException {
        var in = new DataInputStream(new BufferedInputStream(new FileInputStream(arguments[0])));
        var out = new PrintStream(new BufferedOutputStream(System.out), false, "UTF-8");
        while (in.available() > 0) {
            byte[] bytes = in.readNBytes(in.readInt());
            try {
                // Reflection links a class without initialising it.
                new Judge().defineClass(null, bytes, 0, bytes.length).getFields();
                out.println("accepted");
            } catch (LinkageError | SecurityException e) {
                out.println(e.getClass().getSimpleName() + ": " + String.valueOf(e.getMessage()).split("[\r\n]")[0]);
            }
        }
        out.flush();
    }
}
