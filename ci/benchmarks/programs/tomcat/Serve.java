import jakarta.servlet.http.*;
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.logging.LogManager;
import org.apache.catalina.startup.Tomcat;

/** Starts embedded Tomcat on a free loopback port and sends it requests from four client threads. */
public class Serve {
    public static class Table extends HttpServlet {
        @Override protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            int n = Integer.parseInt(request.getParameter("n"));
            response.setContentType("text/html;charset=UTF-8");
            response.addCookie(new Cookie("last", "n" + n));
            PrintWriter page = response.getWriter();
            for (int i = 0; i < n % 50; i++) page.println("<tr><td>" + request.getPathInfo() + "</td><td>" + i * n + "</td></tr>");
        }
    }

    static long browse(String base, int requests) throws IOException {
        long hash = 0;
        for (int n = 0; n < requests; n++)
            try (InputStream in = URI.create(base + "?n=" + n).toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
                hash = hash * 31 + Arrays.hashCode(in.readAllBytes());
            }
        return hash;
    }

    public static void main(String[] args) throws Exception {
        LogManager.getLogManager().reset();
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("out");
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Tomcat.addServlet(tomcat.addContext("", null), "table", new Table()).addMapping("/table/*");
        tomcat.start();
        ExecutorService pool = Executors.newFixedThreadPool(4);
        try {
            List<Future<Long>> clients = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                String base = "http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/table/client" + i;
                clients.add(pool.submit(() -> browse(base, Integer.parseInt(args[0]))));
            }
            for (Future<Long> client : clients) System.out.println("pages hash " + client.get());
        } finally {
            pool.shutdown();
            tomcat.stop();
            tomcat.destroy();
        }
    }
}
