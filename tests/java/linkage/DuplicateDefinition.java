// A loader defines a name once. The error names the loader and its parent.
public class DuplicateDefinition extends Check {
    public static void main(String[] args) throws Throwable {
        Assembler parent = new Assembler("elder", null, "class public Twice");
        for (Assembler loader : new Assembler[] {parent, new Assembler("younger", parent, "class public interface Twice")}) {
            loader.loadClass("Twice");
            fails("again", () -> loader.define("Twice", loader.bytes("Twice")));
        }
    }
}

/* Expected output:
again java.lang.LinkageError loader 'elder' @ attempted duplicate class definition for Twice. (Twice is in unnamed module of loader 'elder' @, parent loader 'bootstrap')
again java.lang.LinkageError loader 'younger' @ attempted duplicate interface definition for Twice. (Twice is in unnamed module of loader 'younger' @, parent loader 'elder' @)
*/
