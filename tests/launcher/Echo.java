// The launcher tests' program: prints its arguments and the "greeting" property.
public class Echo {
    public static void main(String[] args) {
        System.out.println(String.join("|", args).concat(" ").concat(System.getProperty("greeting", "-")));
    }
}

class VmArguments {
    public static void main(String[] args) {
        System.out.println(java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments());
    }
}

class Inherited extends Echo {}

class NoMain {}

class InstanceMain {
    public void main(String[] args) {}
}

class FailsToInitialize {
    static int value = Integer.parseInt("none");

    public static void main(String[] args) {}
}
