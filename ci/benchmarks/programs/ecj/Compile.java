import java.io.PrintWriter;
import java.nio.file.*;
import java.util.zip.CRC32;
import org.eclipse.jdt.core.compiler.batch.BatchCompiler;

/** Compiles BeanShell's sources with the Eclipse compiler, a fresh compiler each round. */
public class Compile {
    public static void main(String[] args) throws Exception {
        Path out = Path.of("out");
        String[] options = {"-nowarn", "-proc:none", "-g", "-encoding", "ISO-8859-1", "--release", "8",
            "-d", out.toString(), "@" + args[0] + ".list"};
        PrintWriter log = new PrintWriter(System.err, true);
        for (int round = Integer.parseInt(args[1]); round > 0; round--)
            if (!BatchCompiler.compile(options, log, log, null)) System.exit(1);
        CRC32 crc = new CRC32();
        try (var files = Files.walk(out)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) crc.update(Files.readAllBytes(file));
        }
        System.out.println("class files crc " + crc.getValue());
    }
}
