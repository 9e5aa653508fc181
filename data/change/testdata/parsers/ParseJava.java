import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Prints a line for each file: a hash of its syntax tree, or "error". */
class ParseJava {
    public static void main(String[] names) throws Exception {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        for (String name : names) {
            DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
            JavacTask task = (JavacTask) compiler.getTask(null, files, found, null, null, files.getJavaFileObjects(name));
            CompilationUnitTree unit = task.parse().iterator().next();
            if (found.getDiagnostics().stream().anyMatch(d -> d.getKind() == Diagnostic.Kind.ERROR)) {
                System.out.println("error");
                continue;
            }
            // The unit itself would print its comments.
            String tree = unit.getPackageName() + " " + unit.getImports() + unit.getTypeDecls();
            System.out.println(UUID.nameUUIDFromBytes(tree.getBytes(StandardCharsets.UTF_8)));
        }
    }
}
