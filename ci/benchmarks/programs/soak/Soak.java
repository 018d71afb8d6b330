import jakarta.servlet.ServletException;
import jakarta.servlet.http.*;
import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.logging.LogManager;
import org.apache.catalina.startup.Tomcat;

/**
 * Serves a shop's orders from embedded Tomcat and H2, to clients on loopback that keep replacing them. The data has a
 * fixed size, so resident memory must level off: the run fails if its last third peaks 10% above its middle third.
 */
public class Soak {
    static final String DATABASE = "jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=600000";
    static final int CLIENTS = 4, ORDERS_PER_CLIENT = 10_000, REQUESTS_PER_ROUND = 50, PAGE = 20, PERIODS = 15;

    public static class Orders extends HttpServlet {
        @Override protected void doGet(HttpServletRequest request, HttpServletResponse response)
                throws IOException, ServletException {
            int first = Integer.parseInt(request.getParameter("first"));
            try (Connection db = DriverManager.getConnection(DATABASE);
                    PreparedStatement update = db.prepareStatement("update orders set note = ? || id where id between ? and ?");
                    Statement query = db.createStatement()) {
                update.setString(1, request.getParameter("note"));
                update.setInt(2, first);
                update.setInt(3, first + PAGE - 1);
                update.executeUpdate();
                ResultSet rows = query.executeQuery("select note from orders where id >= " + first + " order by id limit " + PAGE);
                while (rows.next()) response.getWriter().println(rows.getString(1));
            } catch (SQLException failure) {
                throw new ServletException(failure);
            }
        }
    }

    /** Each client has its own orders, so it must read back what it wrote. */
    static Void round(String base, int client) throws IOException {
        Random random = ThreadLocalRandom.current();
        for (int i = 0; i < REQUESTS_PER_ROUND; i++) {
            int first = client * ORDERS_PER_CLIENT + random.nextInt(ORDERS_PER_CLIENT - PAGE);
            String note = Long.toHexString(random.nextLong() | Long.MIN_VALUE).repeat(8), expected = "";
            for (int id = first; id < first + PAGE; id++) expected += note + id + "\n";
            URL url = URI.create(base + "?first=" + first + "&note=" + note).toURL();
            try (InputStream page = url.openConnection(Proxy.NO_PROXY).getInputStream()) {
                if (!new String(page.readAllBytes()).equals(expected)) throw new AssertionError("a wrong page for " + url);
            }
        }
        return null;
    }

    static long residentKilobytes() throws IOException {
        for (String line : Files.readAllLines(Path.of("/proc/self/status")))
            if (line.startsWith("VmRSS:")) return Long.parseLong(line.replaceAll("\\D", ""));
        throw new IOException("/proc/self/status has no VmRSS");
    }

    /** Returns the peak of resident memory in each period. */
    static long[] soak(String base, long seconds, long restMillis) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(CLIENTS, Soak::daemon);
        List<Callable<Void>> clients = new ArrayList<>();
        for (int i = 0; i < CLIENTS; i++) {
            int client = i;
            clients.add(() -> round(base, client));
        }
        long[] peaks = new long[PERIODS];
        long start = System.nanoTime(), requests = 0;
        for (int period = 0; period < PERIODS; period++) {
            do {
                for (Future<Void> result : pool.invokeAll(clients)) result.get();
                requests += CLIENTS * REQUESTS_PER_ROUND;
                peaks[period] = Math.max(peaks[period], residentKilobytes());
                Thread.sleep(restMillis);
            } while ((System.nanoTime() - start) / 1e9 < (double) seconds * (period + 1) / PERIODS);
            System.err.printf("%5.0f s %9d requests %6.1f MB%n", (System.nanoTime() - start) / 1e9, requests, peaks[period] / 1024.0);
        }
        return peaks;
    }

    static Thread daemon(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        return thread;
    }

    public static void main(String[] args) throws Exception {
        long seconds = Long.getLong("soak.seconds", 900), restMillis = Long.getLong("soak.rest", 0);
        LogManager.getLogManager().reset();
        try (Connection db = DriverManager.getConnection(DATABASE); Statement sql = db.createStatement()) {
            sql.execute("create table orders(id int primary key, note varchar)");
            for (int first = 0; first < CLIENTS * ORDERS_PER_CLIENT; first += 1000)
                sql.execute("insert into orders select x, repeat('-', 128) || x from system_range(" + first + ", " + (first + 999) + ")");
        }
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("out");
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Tomcat.addServlet(tomcat.addContext("", null), "orders", new Orders()).addMapping("/orders");
        tomcat.start();
        long[] peaks;
        try {
            peaks = soak("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/orders", seconds, restMillis);
        } finally {
            tomcat.stop();
            tomcat.destroy();
        }
        long middle = Arrays.stream(peaks, PERIODS / 3, PERIODS * 2 / 3).max().getAsLong();
        long last = Arrays.stream(peaks, PERIODS * 2 / 3, PERIODS).max().getAsLong();
        System.out.println(last <= middle * 1.1 ? "flat" : "grew from " + middle + " KB to " + last + " KB");
    }
}
