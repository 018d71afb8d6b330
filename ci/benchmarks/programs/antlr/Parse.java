import java.nio.file.*;
import java.util.Random;
import org.antlr.v4.Tool;
import org.antlr.v4.runtime.*;
import org.antlr.v4.tool.Grammar;

/** Generates a parser with the ANTLR tool, then parses random programs with the grammar's interpreter. */
public class Parse {
    static final Random RANDOM = new Random(1);

    static String expr(int depth) {
        return switch (RANDOM.nextInt(depth == 0 ? 2 : 6)) {
            case 0 -> "v" + RANDOM.nextInt(99);
            case 1 -> "" + RANDOM.nextInt(999);
            case 2 -> "f(" + expr(depth - 1) + ", " + expr(depth - 1) + ")";
            case 3 -> "(" + expr(depth - 1) + ")[" + expr(depth - 1) + "]";
            default -> expr(depth - 1) + "+-*/<".charAt(RANDOM.nextInt(5)) + expr(depth - 1);
        };
    }

    static String statement(int depth) {
        return switch (RANDOM.nextInt(depth == 0 ? 2 : 5)) {
            case 0 -> expr(1) + " = " + expr(3) + ";\n";
            case 1 -> expr(3) + ";\n";
            case 2 -> "if (" + expr(2) + ") " + statement(depth - 1) + " else " + statement(depth - 1);
            case 3 -> "while (" + expr(2) + ") " + statement(depth - 1);
            default -> "{" + statement(depth - 1) + statement(depth - 1) + "}";
        };
    }

    public static void main(String[] args) throws Exception {
        String file = "Tiny.g4";
        new Tool(new String[] {"-o", "out", "-visitor", file}).processGrammarsOnCommandLine();
        System.out.println("parser lines " + Files.readAllLines(Path.of("out", "TinyParser.java")).size());
        Grammar grammar = Grammar.load(file);
        long hash = 0;
        for (int n = Integer.parseInt(args[0]); n > 0; n--) {
            StringBuilder source = new StringBuilder();
            for (int i = 0; i < 20; i++) source.append(statement(3));
            var tokens = new CommonTokenStream(grammar.createLexerInterpreter(CharStreams.fromString(source.toString())));
            ParserInterpreter parser = grammar.createParserInterpreter(tokens);
            hash = hash * 31 + parser.parse(0).toStringTree(parser).hashCode() + parser.getNumberOfSyntaxErrors();
        }
        System.out.println("trees hash " + hash);
    }
}
