// Turns a text of JVM instructions into class files that javac would never write, and loads them.
//
//   class public Name extends Super implements I,J version 49 host H members A,B permits C frames none
//   field private static name I
//   method public static name (I)I
//     iload 0; ifeq zero; iconst_1; ireturn
//     zero: iconst_0; ireturn
//     catch start end handler java/lang/Exception
//
// A statement ends at a line break, or at a semicolon that is not part of a descriptor.
// A class gets a public constructor unless it declares one.
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.*;
import jdk.internal.org.objectweb.asm.*;

class Assembler extends ClassLoader {
    private final Map<String, byte[]> classes = new HashMap<>();
    private final Map<String, Label> labels = new HashMap<>();
    private ClassWriter writer;
    private MethodVisitor method;
    private String className;
    private String superName;
    private boolean needsConstructor;

    Assembler(String text) {
        this("assembled", Assembler.class.getClassLoader(), text);
    }

    Assembler(String name, ClassLoader parent, String text) {
        super(name, parent);
        List<String> statement = new ArrayList<>();
        for (String line : text.split("\n")) {
            String[] words = line.trim().split(" ");
            for (int i = 0; i < words.length; i++) {
                String word = words[i];
                String lastType = word.substring(word.lastIndexOf(')') + 1).replace("[", "");
                boolean separates = word.endsWith(";") && !lastType.startsWith("L");
                if (!word.isEmpty()) statement.add(separates ? word.substring(0, word.length() - 1) : word);
                if (!statement.isEmpty() && (separates || i == words.length - 1)) {
                    read(statement);
                    statement.clear();
                }
            }
        }
        endClass();
    }

    byte[] bytes(String name) {
        return classes.get(name).clone();
    }

    Class<?> define(String name, byte[] bytes) {
        return defineClass(name, bytes, 0, bytes.length);
    }

    /** Its own classes come before its parent's. */
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        byte[] bytes = classes.get(name);
        if (bytes == null) return super.loadClass(name, resolve);
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : define(name, bytes);
    }

    /** Calls a public static method, given as "Class.method". */
    Object call(String target, Object... arguments) throws Throwable {
        int dot = target.lastIndexOf('.');
        for (Method candidate : loadClass(target.substring(0, dot)).getDeclaredMethods()) {
            if (!candidate.getName().equals(target.substring(dot + 1))) continue;
            try {
                return candidate.invoke(null, arguments);
            } catch (InvocationTargetException wrapper) {
                throw wrapper.getCause();
            }
        }
        throw new NoSuchMethodException(target);
    }

    /** An instance of a class, through which hot loops call it with no reflection in between. */
    @SuppressWarnings("unchecked")
    <T> T create(String name) throws ReflectiveOperationException {
        return (T) loadClass(name).getConstructor().newInstance();
    }

    private void read(List<String> words) {
        String first = words.remove(0);
        switch (first) {
            case "class" -> beginClass(words);
            case "field" -> writer.visitField(flags(words), words.get(0), words.get(1), null,
                    words.size() > 2 ? literal(words.subList(2, words.size())) : null);
            case "method" -> {
                endMethod();
                method = writer.visitMethod(flags(words), words.get(0), words.get(1), null, null);
                needsConstructor &= !words.get(0).equals("<init>");
            }
            case "catch" -> method.visitTryCatchBlock(label(words.get(0)), label(words.get(1)), label(words.get(2)),
                    words.size() > 3 ? words.get(3) : null);
            default -> {
                if (!first.endsWith(":")) {
                    instruction(constant(first), words);
                    return;
                }
                method.visitLabel(label(first.substring(0, first.length() - 1)));
                if (!words.isEmpty()) read(words);
            }
        }
    }

    private void beginClass(List<String> words) {
        endClass();
        int flags = flags(words);
        className = words.remove(0);
        Map<String, String> clauses = new HashMap<>(Map.of("extends", "java/lang/Object", "version", "61"));
        for (int i = 0; i < words.size(); i += 2) clauses.put(words.get(i), words.get(i + 1));
        int version = Integer.parseInt(clauses.get("version"));
        boolean frames = version >= 50 && !clauses.containsKey("frames");
        superName = clauses.get("extends");
        needsConstructor = (flags & ACC_INTERFACE) == 0;
        writer = new ClassWriter(frames ? ClassWriter.COMPUTE_FRAMES : ClassWriter.COMPUTE_MAXS);
        writer.visit(version, flags | (needsConstructor ? ACC_SUPER : ACC_ABSTRACT), className, null, superName,
                list(clauses.get("implements")));
        for (String host : list(clauses.get("host"))) writer.visitNestHost(host);
        for (String member : list(clauses.get("members"))) writer.visitNestMember(member);
        for (String subclass : list(clauses.get("permits"))) permit(subclass);
    }

    private void endClass() {
        if (writer == null) return;
        if (needsConstructor) {
            read(new ArrayList<>(List.of("method", "public", "<init>", "()V")));
            method.visitVarInsn(ALOAD, 0);
            method.visitMethodInsn(INVOKESPECIAL, superName, "<init>", "()V", false);
            method.visitInsn(RETURN);
        }
        endMethod();
        classes.put(className.replace('/', '.'), writer.toByteArray());
    }

    private void endMethod() {
        if (method != null) method.visitMaxs(0, 0);
        method = null;
        labels.clear();
    }

    private void instruction(int opcode, List<String> operands) {
        String first = operands.isEmpty() ? null : operands.get(0);
        if (first == null) {
            method.visitInsn(opcode);
        } else if (opcode == LDC) {
            method.visitLdcInsn(literal(operands));
        } else if (opcode == BIPUSH || opcode == SIPUSH || opcode == NEWARRAY) {
            method.visitIntInsn(opcode, opcode == NEWARRAY ? constant("t_".concat(first)) : Integer.parseInt(first));
        } else if (opcode == IINC) {
            method.visitIincInsn(Integer.parseInt(first), Integer.parseInt(operands.get(1)));
        } else if (opcode <= ASTORE || opcode == RET) {
            method.visitVarInsn(opcode, Integer.parseInt(first));
        } else if (opcode <= JSR || opcode >= IFNULL) {
            method.visitJumpInsn(opcode, label(first));
        } else if (opcode <= PUTFIELD) {
            method.visitFieldInsn(opcode, first, operands.get(1), operands.get(2));
        } else if (opcode <= INVOKEINTERFACE) {
            boolean onInterface = opcode == INVOKEINTERFACE || operands.contains("interface");
            method.visitMethodInsn(opcode, first, operands.get(1), operands.get(2), onInterface);
        } else if (opcode == INVOKEDYNAMIC) {
            method.visitInvokeDynamicInsn(operands.remove(0), operands.remove(0), (Handle) literal(operands), literals(operands));
        } else {
            method.visitTypeInsn(opcode, first);
        }
    }

    /** Takes one constant off the words, such as "long 5" or "dynamic NAME TYPE handle invokestatic C m D ARGUMENTS...". */
    private static Object literal(List<String> words) {
        String kind = words.remove(0);
        String text = words.remove(0);
        return switch (kind) {
            case "int" -> Integer.valueOf(text);
            case "long" -> Long.valueOf(text);
            case "float" -> Float.valueOf(text);
            case "double" -> Double.valueOf(text);
            case "string" -> text;
            case "type" -> Type.getType(text);
            case "handle" -> new Handle(constant("h_".concat(text)), words.remove(0), words.remove(0), words.remove(0), false);
            case "dynamic" -> new ConstantDynamic(text, words.remove(0), (Handle) literal(words), literals(words));
            default -> throw new IllegalArgumentException(kind);
        };
    }

    private static Object[] literals(List<String> words) {
        List<Object> literals = new ArrayList<>();
        while (!words.isEmpty()) literals.add(literal(words));
        return literals.toArray();
    }

    private static int flags(List<String> words) {
        List<String> modifiers =
                List.of("public", "private", "protected", "static", "final", "abstract", "interface", "native", "synchronized", "volatile");
        int flags = 0;
        while (modifiers.contains(words.get(0))) flags |= constant("acc_".concat(words.remove(0)));
        return flags;
    }

    private static int constant(String name) {
        try {
            return Opcodes.class.getField(name.toUpperCase(Locale.ROOT)).getInt(null);
        } catch (ReflectiveOperationException unknown) {
            throw new IllegalArgumentException(name, unknown);
        }
    }

    private static String[] list(String names) {
        return names == null ? new String[0] : names.split(",");
    }

    private Label label(String name) {
        labels.putIfAbsent(name, new Label());
        return labels.get(name);
    }

    /** ASM renamed the method between JDK 17 and 21. */
    private void permit(String subclass) {
        try {
            for (Method visit : ClassWriter.class.getDeclaredMethods()) {
                if (visit.getName().startsWith("visitPermittedSubclass")) visit.invoke(writer, subclass);
            }
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }
}
