import java.nio.file.*;
import java.util.spi.ToolProvider;
import java.util.zip.CRC32;

/** Compiles BeanShell's sources with the JDK's own javac, a fresh compiler each round. */
public class Compile {
    public static void main(String[] args) throws Exception {
        String sources = args[0];
        for (int round = Integer.parseInt(args[1]); round > 0; round--) {
            int status = ToolProvider.findFirst("javac").orElseThrow().run(System.err, System.err,
                "-nowarn", "-proc:none", "-g", "-encoding", "ISO-8859-1", "--release", "8", "-Xlint:-options",
                "-d", "out", "@" + sources + ".list");
            if (status != 0) System.exit(status);
        }
        CRC32 crc = new CRC32();
        try (var files = Files.walk(Path.of("out"))) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) crc.update(Files.readAllBytes(file));
        }
        System.out.println("class files crc " + crc.getValue());
    }
}
