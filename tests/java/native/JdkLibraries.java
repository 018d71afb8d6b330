// The JDK's own native libraries work: files, mappings, compression, loopback sockets, processes and headless images.
// @options -Djava.awt.headless=true
// @stress_gc 997
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.*;
import java.net.*;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.zip.*;
import javax.imageio.ImageIO;

public class JdkLibraries extends Check {
    public static void main(String[] args) throws Throwable {
        Path file = Files.writeString(Path.of("file"), "mapped");
        try (FileChannel channel = FileChannel.open(file)) {
            see((char) channel.map(FileChannel.MapMode.READ_ONLY, 0, 6).get(2), Files.size(file));
        }
        attempt("missing", () -> new FileInputStream("absent"));
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) { out.write(new byte[100_000]); }
        see(new GZIPInputStream(new ByteArrayInputStream(packed.toByteArray())).readAllBytes().length);
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket client = new Socket(server.getInetAddress(), server.getLocalPort()); Socket peer = server.accept()) {
            client.getOutputStream().write(42);
            see(peer.getInputStream().read());
        }
        Process process = new ProcessBuilder("sh", "-c", "echo child; exit 3").start();
        see(process.inputReader().readLine(), process.waitFor());
        BufferedImage image = new BufferedImage(16, 16, BufferedImage.TYPE_INT_RGB);
        var graphics = image.createGraphics();
        graphics.setColor(Color.ORANGE);
        graphics.fillOval(0, 0, 16, 16);
        ImageIO.write(image, "png", new File("image"));
        BufferedImage read = ImageIO.read(new File("image"));
        see(Integer.toHexString(read.getRGB(8, 8)), Integer.toHexString(read.getRGB(0, 0)));
    }
}

/* Expected output:
p 6
missing java.io.FileNotFoundException absent (No such file or directory)
100000
42
child 3
ffffc800 ff000000
*/
