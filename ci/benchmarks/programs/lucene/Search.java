import java.nio.file.Path;
import java.util.Random;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.*;
import org.apache.lucene.store.MMapDirectory;

/** Indexes generated text into a memory-mapped Lucene index, then runs five kinds of query on it. */
public class Search {
    static final String[] SYLLABLES = "ka to ri men sul va po ing est der lo shi an bru ne tion".split(" ");
    static final String[] QUERIES = {"%s %s", "+%s -%s", "\"%s %s\"~3", "%s* AND %s", "%s~1 %s"};
    static final Random RANDOM = new Random(1);

    static String word() {
        StringBuilder word = new StringBuilder();
        for (int rank = (int) StrictMath.exp(RANDOM.nextDouble() * 10) + 16; rank > 0; rank /= 16) word.append(SYLLABLES[rank % 16]);
        return word.toString();
    }

    public static void main(String[] args) throws Exception {
        int documents = Integer.parseInt(args[0]);
        var directory = new MMapDirectory(Path.of("out"));
        var analyzer = new EnglishAnalyzer();
        var config = new IndexWriterConfig(analyzer).setOpenMode(IndexWriterConfig.OpenMode.CREATE)
            .setMaxBufferedDocs(2000).setMergePolicy(new LogDocMergePolicy());
        try (var writer = new IndexWriter(directory, config)) {
            for (int i = 0; i < documents; i++) {
                StringBuilder text = new StringBuilder();
                for (int n = 20 + RANDOM.nextInt(100); n > 0; n--) text.append(word()).append(' ');
                Document document = new Document();
                document.add(new TextField("body", text.toString(), Field.Store.YES));
                writer.addDocument(document);
            }
            writer.forceMerge(1);
        }
        try (var reader = DirectoryReader.open(directory)) {
            var searcher = new IndexSearcher(reader);
            var parser = new QueryParser("body", analyzer);
            long hash = 0;
            for (int i = 0; i < documents / 20; i++)
                for (ScoreDoc hit : searcher.search(parser.parse(QUERIES[i % 5].formatted(word(), word())), 5).scoreDocs)
                    hash = hash * 31 + searcher.doc(hit.doc).get("body").hashCode();
            System.out.println(reader.numDocs() + " documents, hits hash " + hash);
        }
    }
}
