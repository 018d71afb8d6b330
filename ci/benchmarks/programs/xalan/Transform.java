import java.io.*;
import java.util.Random;
import java.util.stream.IntStream;
import javax.xml.transform.*;
import javax.xml.transform.stream.*;

/** Parses generated catalogues with Xerces and transforms them with Xalan, on a parallel stream. */
public class Transform {
    static long transform(Templates templates, int seed) {
        Random random = new Random(seed);
        StringBuilder xml = new StringBuilder("<catalogue>");
        for (int i = 0; i < 300; i++)
            xml.append("<book author='author" + random.nextInt(40) + "'><title>On " + Long.toString(random.nextLong(), 36)
                + " &amp; more</title><price>" + random.nextInt(1000) + "</price></book>");
        StringWriter html = new StringWriter();
        try {
            templates.newTransformer().transform(new StreamSource(new StringReader(xml + "</catalogue>")), new StreamResult(html));
        } catch (TransformerException e) {
            throw new IllegalStateException(e);
        }
        return html.toString().hashCode();
    }

    public static void main(String[] args) throws Exception {
        Templates templates = new org.apache.xalan.processor.TransformerFactoryImpl()
            .newTemplates(new StreamSource(new File("report.xsl")));
        System.out.println("html hash " + IntStream.range(0, Integer.parseInt(args[0])).parallel()
            .mapToLong(seed -> transform(templates, seed)).sum());
    }
}
