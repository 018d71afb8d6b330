// Two loaders that exchange a type through a signature must mean the same class by its name.
// @stress_gc 19
public class LoaderConstraints extends Check {
    static final String TOKEN = "class public Token\n";
    static final String LIBRARY = TOKEN + """
        class public Library
        field public static token LToken;
        method public static take (LToken;)V; return
        method public accept ([LToken;)V; return
        """;

    static Assembler client(String text, boolean loadBothFirst) throws Exception {
        Assembler library = new Assembler("library", null, LIBRARY), client = new Assembler("client", library, text);
        Class.forName("Token", false, library);
        if (loadBothFirst) Class.forName("Token", false, client);
        return client;
    }

    public static void main(String[] args) throws Throwable {
        String calls = "class public Client\nmethod public static run ()V; aconst_null; invokestatic Library take (LToken;)V; return";
        String reads = "class public Client\nmethod public static run ()V; getstatic Library token LToken;\npop; return";
        String overrides = "class public Client extends Library\nmethod public accept ([LToken;)V; return";
        attempt("shared type", () -> client(calls, true).call("Client.run"));
        failsByType("method", () -> client(TOKEN + calls, true).call("Client.run"));
        failsByType("field", () -> client(TOKEN + reads, true).call("Client.run"));
        failsByType("override", () -> client(TOKEN + overrides, true).create("Client"));
        Assembler late = client(TOKEN + calls, false);
        attempt("constraint recorded", () -> late.call("Client.run"));
        failsByType("later definition", () -> late.loadClass("Token"));
    }
}

/* Expected output:
shared type null
method java.lang.LinkageError
field java.lang.LinkageError
override java.lang.LinkageError
constraint recorded null
later definition java.lang.LinkageError
*/
