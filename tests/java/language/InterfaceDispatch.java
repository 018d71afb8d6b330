// Interface calls select the class's method, else the most specific default, through any number of interfaces.
public class InterfaceDispatch extends Check {
    interface Top {
        default String name() { return "Top"; }
        default String viaPrivate() { return secret(); }
        private String secret() { return name().concat("!"); }
        static String utility() { return "static"; }
    }
    interface Left extends Top { default String name() { return "Left"; } }
    interface Right extends Top {}
    interface Rival { default String name() { return "Rival"; } }
    interface Again extends Left { String name(); }

    static class OnlyTop implements Right {}
    static class Diamond implements Right, Left {}
    static class Base { public String name() { return "Base"; } }
    static class ClassWins extends Base implements Left {}
    static class Chooses implements Left, Rival {
        public String name() { return Rival.super.name().concat(Left.super.name()); }
    }
    abstract static class Partial implements Again {}
    static class Complete extends Partial {
        public String name() { return "Complete"; }
        @Override public String toString() { return "complete"; }
    }
    static class Subclass extends OnlyTop implements Left {}

    static class Word implements Comparable<Word> {
        public int compareTo(Word other) { return 42; }
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            for (Top top : new Top[] {new OnlyTop(), new Diamond(), new ClassWins(), new Chooses(), new Complete(), new Subclass()}) {
                see(top.getClass(), top.name(), top.viaPrivate());
            }
            Partial partial = new Complete();
            OnlyTop inherited = new Subclass();
            see(partial.name(), inherited.name(), ((Top) partial).toString(), ((Rival) new Chooses()).name(), Top.utility());
            see("bridge", ((Comparable) new Word()).compareTo(new Word()));
        });
        fails("bridge cast", () -> ((Comparable) new Word()).compareTo("text"));
    }
}

/* Expected output:
InterfaceDispatch$OnlyTop Top Top!
InterfaceDispatch$Diamond Left Left!
InterfaceDispatch$ClassWins Base Base!
InterfaceDispatch$Chooses RivalLeft RivalLeft!
InterfaceDispatch$Complete Complete Complete!
InterfaceDispatch$Subclass Left Left!
Complete Left complete RivalLeft static
bridge 42
bridge cast java.lang.ClassCastException class java.lang.String cannot be cast to class InterfaceDispatch$Word (java.lang.String is in module java.base of loader 'bootstrap'; InterfaceDispatch$Word is in unnamed module of loader 'app')
*/
