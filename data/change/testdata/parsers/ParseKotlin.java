import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.jetbrains.kotlin.cli.jvm.compiler.EnvironmentConfigFiles;
import org.jetbrains.kotlin.cli.jvm.compiler.KotlinCoreEnvironment;
import org.jetbrains.kotlin.config.CompilerConfiguration;
import org.jetbrains.kotlin.psi.KtPsiFactory;
import com.intellij.openapi.util.Disposer;
import com.intellij.psi.PsiComment;
import com.intellij.psi.PsiElement;
import com.intellij.psi.PsiErrorElement;
import com.intellij.psi.PsiWhiteSpace;

/** Prints a line for each file: a hash of its syntax tree, or "error". It needs kotlin-compiler.jar. */
class ParseKotlin {
    public static void main(String[] names) throws Exception {
        KtPsiFactory parser = new KtPsiFactory(KotlinCoreEnvironment.createForProduction(
                Disposer.newDisposable(), new CompilerConfiguration(), EnvironmentConfigFiles.JVM_CONFIG_FILES).getProject(), false);
        for (String name : names) {
            StringBuilder tree = new StringBuilder();
            boolean valid = spell(parser.createFile("a.kt", Files.readString(Path.of(name))), tree);
            System.out.println(valid ? UUID.nameUUIDFromBytes(tree.toString().getBytes(StandardCharsets.UTF_8)) : "error");
        }
        System.exit(0);
    }

    static boolean spell(PsiElement node, StringBuilder tree) {
        if (node instanceof PsiComment) {
            return !node.getText().startsWith("/*") || node.getText().endsWith("*/");
        }
        if (node instanceof PsiWhiteSpace) {
            return true;
        }
        // The compiler refuses an unclosed character only after parsing.
        boolean isUnclosed = node.getFirstChild() == null && node.getText().matches("'|'.*[^']") && node.toString().contains("CHARACTER");
        boolean valid = !(node instanceof PsiErrorElement) && !isUnclosed;
        tree.append(node.getNode().getElementType()).append('(').append(node.getFirstChild() == null ? node.getText() : "");
        for (PsiElement child = node.getFirstChild(); child != null; child = child.getNextSibling()) {
            valid &= spell(child, tree);
        }
        tree.append(')');
        return valid;
    }
}
